#include "ps/base/fail.h"

#include <cerrno>
#include <system_error>

namespace rowhouse {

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
