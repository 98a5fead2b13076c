// The metrics' names and labels, which are promised for good. docs/monitoring.md lists them.
#ifndef TOOLS_METRICS_EXPOSITION_H_
#define TOOLS_METRICS_EXPOSITION_H_

#include <string>

#include "tools/metrics/monitor.h"

namespace rowhouse {

// All that the process has to show now, in Prometheus's text format.
std::string Expose(Monitor& monitor);

}  // namespace rowhouse

#endif  // TOOLS_METRICS_EXPOSITION_H_
