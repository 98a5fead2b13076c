// The metrics' names and labels, which are promised for good. docs/monitoring.md lists them.
#ifndef TOOLS_METRICS_EXPOSITION_H_
#define TOOLS_METRICS_EXPOSITION_H_

#include <string>

#include "tools/metrics/monitor.h"

namespace rowhouse {

inline constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

// Of `predict --listen`, counted from the start of the process.
struct PredictionFigures {
  // Those that were answered.
  Histogram durations{};
  uint64_t predictions = 0;
  uint64_t refused = 0;
  uint64_t models_loaded = 0;
  uint64_t models_refused = 0;
};

std::string Expose(const PredictionFigures& figures);

// All that the process has to show now, in Prometheus's text format.
std::string Expose(Monitor& monitor);

}  // namespace rowhouse

#endif  // TOOLS_METRICS_EXPOSITION_H_
