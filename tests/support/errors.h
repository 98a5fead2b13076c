#ifndef TESTS_SUPPORT_ERRORS_H_
#define TESTS_SUPPORT_ERRORS_H_

#include <string>

#include "ps/base/error.h"

namespace rowhouse {

// The text of the error of that kind which `action` throws, or "no error".
template <typename Kind = InputError, typename Action>
std::string ErrorOf(const Action& action) {
  try {
    action();
  } catch (const Kind& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_ERRORS_H_
