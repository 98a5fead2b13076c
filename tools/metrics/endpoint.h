#ifndef TOOLS_METRICS_ENDPOINT_H_
#define TOOLS_METRICS_ENDPOINT_H_

#include "ps/wire/endpoint.h"
#include "tools/metrics/monitor.h"

namespace rowhouse {

// Serves /metrics, /healthz and /readyz until the process ends, so the monitor must never be
// destroyed. Throws InputError if it cannot listen on the address, which is resolved.
void ServeMetrics(const Endpoint& address, Monitor& monitor);

}  // namespace rowhouse

#endif  // TOOLS_METRICS_ENDPOINT_H_
