#include "worker/data/parse_number.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

namespace rowhouse {
namespace {

std::optional<float> ParsePlain(std::string_view text) {
  float value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (text.empty() || end != text.end()) return std::nullopt;
  return error == std::errc() ? value : std::strtof(std::string(text).c_str(), nullptr);
}

}  // namespace

std::optional<float> ParseNumber(std::string_view text) {
  if (const std::optional<float> value = ParsePlain(text)) return value;
  constexpr std::string_view kMinus = "\u2212";
  std::string plain(text);
  if (plain.starts_with(kMinus)) plain.replace(0, kMinus.size(), 1, '-');
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  std::ranges::replace(plain, ',', '.');
  return ParsePlain(plain);
}

}  // namespace rowhouse
