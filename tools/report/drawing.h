// What pictures and pages share: safe text, colours and axes.
#ifndef TOOLS_REPORT_DRAWING_H_
#define TOOLS_REPORT_DRAWING_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// Any bytes as text in SVG or HTML, also within an attribute. After `most` characters it is cut.
std::string Escaped(std::string_view text, size_t most = SIZE_MAX);

inline constexpr size_t kColours = 20;

// They repeat after kColours. The first half are the stronger.
std::string_view Colour(size_t index);

// Round values, a few and evenly spaced, from `low` or below to `high` or above. At least two.
std::vector<double> Ticks(double low, double high, double least_step = 0);

// The rectangle in which data are drawn.
struct Plot {
  double left;
  double top;
  double right;
  double bottom;

  // From shares of the width and height, counted from the bottom left.
  double X(double share) const { return left + share * (right - left); }
  double Y(double share) const { return bottom - share * (bottom - top); }

  // SVG. The texts are not escaped.
  std::string XTick(double share, std::string_view text) const;
  std::string YTick(double share, std::string_view text) const;
  std::string Titles(std::string_view x, std::string_view y) const;
};

}  // namespace rowhouse

#endif  // TOOLS_REPORT_DRAWING_H_
