// Throwing an error with a formatted text.
#ifndef PS_BASE_FAIL_H_
#define PS_BASE_FAIL_H_

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "ps/base/error.h"

namespace rowhouse {

// A message names a setting as $name, and each front spells that in its own way: the command sets
// the prefix to two dashes, before anything else runs. By default there is none.
void SetSettingPrefix(std::string_view prefix);
std::string SpellSettings(std::string_view text);
std::string SpellAndFormat(fmt::string_view format, fmt::format_args args);

// The text of a fmt::format_string.
fmt::string_view FormatText(const auto& format) {
#if FMT_VERSION >= 100000
  return format.get();
#else
  return format;
#endif
}

// As fmt::format. Only the format is searched for settings, so a user's text stays as it is.
template <typename... Args>
std::string Spell(fmt::format_string<Args...> format, Args&&... args) {
  return SpellAndFormat(FormatText(format), fmt::make_format_args(args...));
}

// Fail<InputError>("{}:{}: no tag; check $tag_column", path, line);
template <typename Kind = Error, typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(SpellAndFormat(FormatText(format), fmt::make_format_args(args...)));
}

// A user's text as it may stand in a one-line message: in quotes, with control characters escaped,
// and cut short when it is long.
std::string Quote(std::string_view text);

// What `errno` says now, such as "No space left on device".
std::string LastSystemError();

}  // namespace rowhouse

#endif  // PS_BASE_FAIL_H_
