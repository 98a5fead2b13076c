// What a benchmark reports.
#ifndef TOOLS_BENCH_FIGURES_H_
#define TOOLS_BENCH_FIGURES_H_

#include <string>
#include <string_view>
#include <vector>

#include "ps/base/clock.h"

namespace rowhouse {

struct Figure {
  std::string_view name;
  double value = 0;
};

using Figures = std::vector<Figure>;

// The median and the 99th percentile of one wait or more.
Figures LatencyFigures(std::vector<Duration> waits);

// One object on one line.
std::string ToJson(const Figures& figures);
// A line for each figure.
std::string ToText(const Figures& figures);

}  // namespace rowhouse

#endif  // TOOLS_BENCH_FIGURES_H_
