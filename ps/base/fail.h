// Throwing an error with a formatted text.
#ifndef PS_BASE_FAIL_H_
#define PS_BASE_FAIL_H_

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "ps/base/error.h"

namespace rowhouse {

// Fail<InputError>("{}:{}: no comma after the tag", path, line);
template <typename Kind = Error, typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

// A user's text as it may stand in a one-line message: in quotes, with control characters escaped,
// and cut short when it is long.
std::string Quote(std::string_view text);

// What `errno` says now, such as "No space left on device".
std::string LastSystemError();

}  // namespace rowhouse

#endif  // PS_BASE_FAIL_H_
