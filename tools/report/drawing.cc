#include "tools/report/drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "models/text/unicode.h"

namespace rowhouse {

std::string Escaped(std::string_view text, size_t most) {
  std::string escaped;
  for (; !text.empty() && most > 0; --most) {
    const Character next = FirstCharacter(text);
    const auto code = static_cast<uint32_t>(next.code);
    if (next.code == Character::kInvalid || code == 0xFFFE || code == 0xFFFF) {
      escaped += "\uFFFD";
    } else if (code < ' ') {
      // XML has no way to write most of these.
      escaped += ' ';
    } else if (std::string_view("&<>\"'").find(text[0]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", code);
    } else {
      escaped += text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return text.empty() ? escaped : escaped + "\u2026";
}

std::string_view Colour(size_t index) {
  constexpr std::array<std::string_view, kColours> kPalette = {
      "#3b73b9", "#ee8a2b", "#3f9b58", "#d6494d", "#8a66b8", "#2fb0b5", "#d9b326",
      "#e07ab4", "#8f6249", "#5d6875", "#a3c4ea", "#f9c58f", "#a2d5a4", "#f2a5a3",
      "#c9b5e3", "#a0e0e0", "#eee09a", "#f4c6e0", "#cdae9a", "#aab3bd"};
  return kPalette[index % kColours];
}

std::vector<double> Ticks(double low, double high, double least_step) {
  constexpr double kMostSteps = 8;
  // A flat line still needs a range.
  const double span = std::max({high - low, std::abs(high) * 1e-3, 1e-9});
  const double rough = std::max(span / kMostSteps, least_step);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) {
    if (factor * decade >= rough) step = factor * decade;
  }
  // A value that is on a tick but for rounding needs no further one.
  constexpr double kSlack = 1e-9;
  const double first = std::floor(low / step + kSlack);
  const int steps = std::max(1, static_cast<int>(std::ceil(high / step - kSlack) - first));
  std::vector<double> ticks;
  for (int i = 0; i <= steps; ++i) ticks.push_back((first + i) * step);
  return ticks;
}

std::string Plot::XTick(double share, std::string_view text) const {
  return fmt::format(
      "<path d='M{0:.1f} {1}v5' stroke='#98a1ab'/>"
      "<text x='{0:.1f}' y='{2}' text-anchor='middle' fill='#5d6875'>{3}</text>\n",
      X(share), bottom, bottom + 20, text);
}

std::string Plot::YTick(double share, std::string_view text) const {
  return fmt::format(
      "<path d='M{0} {1:.1f}H{2}' stroke='{5}'/>"
      "<text x='{3}' y='{1:.1f}' dy='4' text-anchor='end' fill='#5d6875'>{4}</text>\n",
      left, Y(share), right, left - 8, text, share == 0 ? "#98a1ab" : "#e6e9ed");
}

std::string Plot::Titles(std::string_view x, std::string_view y) const {
  return fmt::format(
      "<text x='{}' y='{}' text-anchor='middle'>{}</text>\n"
      "<text transform='translate(18 {}) rotate(-90)' text-anchor='middle'>{}</text>\n",
      X(0.5), bottom + 42, x, Y(0.5), y);
}

}  // namespace rowhouse
