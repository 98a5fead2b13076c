#ifndef TESTS_WORKER_DATA_REPLACED_H_
#define TESTS_WORKER_DATA_REPLACED_H_

#include <string>
#include <string_view>

namespace rowhouse {

inline std::string Replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char c : text) result += c == from ? to : std::string_view(&c, 1);
  return result;
}

}  // namespace rowhouse

#endif  // TESTS_WORKER_DATA_REPLACED_H_
