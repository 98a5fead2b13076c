#include "ps/base/fail.h"

#include <cerrno>
#include <system_error>

namespace rowhouse {
namespace {

std::string_view setting_prefix;

}  // namespace

void SetSettingPrefix(std::string_view prefix) { setting_prefix = prefix; }

std::string SpellSettings(std::string_view text) {
  std::string spelt;
  for (const char& letter : text)
    spelt += letter == '$' ? setting_prefix : std::string_view(&letter, 1);
  return spelt;
}

std::string SpellAndFormat(fmt::string_view format, fmt::format_args args) {
  return fmt::vformat(SpellSettings({format.data(), format.size()}), args);
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  size_t shown = std::min(text.size(), kLongest);
  // Never cut a UTF-8 sequence in two.
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  std::string quoted = "\"";
  for (const char c : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      quoted += c;
    }
  }
  return quoted + (shown < text.size() ? "...\"" : "\"");
}

std::string LastSystemError() { return std::generic_category().message(errno); }

}  // namespace rowhouse
