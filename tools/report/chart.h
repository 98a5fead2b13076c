// A measure by round, with a line for each run.
#ifndef TOOLS_REPORT_CHART_H_
#define TOOLS_REPORT_CHART_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

struct Chart {
  struct Point {
    double x;
    double y;
  };
  struct Line {
    std::string name{};
    // By ascending x, which is not negative.
    std::vector<Point> points{};
  };

  std::string_view x_title;
  std::string_view y_title;
  // Then y is from 0 to 1, and shown in percent.
  bool is_share = false;
  // A level to mark.
  std::optional<double> target{};
  std::vector<Line> lines{};
};

// SVG for a page, in which line I has the classes "line" and "rI". Some line must have a point.
std::string DrawChart(const Chart& chart);

// A piece of that line, for a legend.
std::string DrawSwatch(size_t line);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_CHART_H_
