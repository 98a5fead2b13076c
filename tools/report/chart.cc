#include "tools/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/report/drawing.h"

namespace rowhouse {

namespace {

using Points = std::vector<Chart::Point>;

constexpr Plot kPlot = {.left = 76, .top = 14, .right = 1016, .bottom = 414};
// If no line has more points, each gets a dot. A lone point always does.
constexpr size_t kMostDots = 30;

std::string Stroke(size_t line) {
  constexpr size_t kStrong = kColours / 2;
  constexpr std::array kDashes = {"none", "7 4", "1 4", "9 4 1 4"};
  return fmt::format("stroke='{}' stroke-dasharray='{}' stroke-width='2' stroke-linecap='round'",
                     Colour(line % kStrong), kDashes[line / kStrong % kDashes.size()]);
}

class Scales {
 public:
  explicit Scales(const Chart& chart) {
    double last = 1;
    double low = chart.target.value_or(INFINITY);
    double high = chart.target.value_or(-INFINITY);
    for (const Chart::Line& line : chart.lines) {
      for (const auto [x, y] : line.points) {
        last = std::max(last, x);
        low = std::min(low, y);
        high = std::max(high, y);
      }
    }
    // One run that diverges must not flatten the others.
    is_log_ = !chart.is_share && low > 0 && high > 100 * low;
    // Leaves a flat line at 100% on the top edge, rather than an axis beyond it.
    if (chart.is_share) low = std::max(0.0, std::min(low, high - 0.01));
    x_ = Ticks(0, last, 1);
    y_ = is_log_ ? Ticks(std::log10(low), std::log10(high), 1) : Ticks(low, high);
  }

  double X(double x) const { return kPlot.X(Share(x_, x)); }
  double Y(double y) const { return kPlot.Y(Share(y_, is_log_ ? std::log10(y) : y)); }

  std::string Axes(const Chart& chart) const {
    std::string svg = kPlot.Titles(
        chart.x_title, fmt::format("{}{}", chart.y_title, is_log_ ? " (logarithmic)" : ""));
    for (const double x : x_) svg += kPlot.XTick(Share(x_, x), fmt::format("{:.0f}", x));
    for (const double y : y_) {
      svg += kPlot.YTick(Share(y_, y), chart.is_share
                                           ? fmt::format("{:g}%", 100 * y)
                                           : fmt::format("{:g}", is_log_ ? std::pow(10, y) : y));
    }
    return svg;
  }

 private:
  static double Share(const std::vector<double>& ticks, double value) {
    return (value - ticks.front()) / (ticks.back() - ticks.front());
  }

  bool is_log_;
  std::vector<double> x_;
  std::vector<double> y_;
};

// Of the points that share a column of pixels, only the lowest and the highest can be seen.
Points Visible(const Points& points, const Scales& scales) {
  Points visible;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const Chart::Point& point) {
      return scales.X(point.x) >= scales.X(first->x) + 1;
    });
    const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Chart::Point::y);
    visible.push_back(*std::min(low, high));
    if (low != high) visible.push_back(*std::max(low, high));
    first = end;
  }
  return visible;
}

std::string DrawLine(const Chart::Line& line, size_t number, const Scales& scales, bool has_dots) {
  std::string points;
  std::string dots;
  for (const auto [x, y] : Visible(line.points, scales)) {
    points += fmt::format("{:.1f},{:.1f} ", scales.X(x), scales.Y(y));
    if (!has_dots && line.points.size() > 1) continue;
    dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3'/>", scales.X(x), scales.Y(y));
  }
  return fmt::format(
      "<g class='line r{}' fill='{}'><title>{}</title>"
      "<polyline fill='none' stroke-linejoin='round' {} points='{}'/>{}</g>\n",
      number, Colour(number % (kColours / 2)), Escaped(line.name), Stroke(number), points, dots);
}

}  // namespace

std::string DrawChart(const Chart& chart) {
  const Scales scales(chart);
  std::string svg = fmt::format(
      "<svg class='chart' viewBox='0 0 1040 466' font-size='13' fill='#1d2530' role='img' "
      "aria-label='{}'>\n{}",
      chart.y_title, scales.Axes(chart));
  if (chart.target) {
    svg += fmt::format(
        "<path d='M{0} {1:.1f}H{2}' stroke='#5d6875' stroke-dasharray='3 4'/>"
        "<text x='{0}' y='{1:.1f}' dx='8' dy='15' fill='#5d6875'>Target {3:g}%</text>\n",
        kPlot.left, scales.Y(*chart.target), kPlot.right, 100 * *chart.target);
  }
  const bool has_dots = std::ranges::all_of(
      chart.lines, [](const Chart::Line& line) { return line.points.size() <= kMostDots; });
  for (size_t i = 0; i < chart.lines.size(); ++i) {
    svg += DrawLine(chart.lines[i], i, scales, has_dots);
  }
  return svg + "</svg>\n";
}

std::string DrawSwatch(size_t line) {
  return fmt::format("<svg class='swatch' width='28' height='10'><path d='M1 5h26' {}/></svg>",
                     Stroke(line));
}

}  // namespace rowhouse
