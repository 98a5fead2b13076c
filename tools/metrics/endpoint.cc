#include "tools/metrics/endpoint.h"

#include <fmt/format.h>

#include "tools/metrics/exposition.h"
#include "tools/metrics/http.h"

namespace rowhouse {
namespace {

// Only a stalled server loop is unhealthy. Long computing is normal, and every wait has its own
// deadline.
HttpReply Health(const Monitor& monitor) {
  const std::optional<Duration> stall = monitor.server.Stall();
  if (!stall) return {200, "ok\n"};
  return {503, fmt::format(
                   "the server's loop has not turned for {:.1f} s, which is over --timeout_secs\n",
                   ToSeconds(*stall))};
}

}  // namespace

void ServeMetrics(const Endpoint& address, Monitor& monitor) {
  ServeHttp(address, [&monitor](std::string_view path) -> HttpReply {
    if (path == "/metrics") return {200, Expose(monitor), kMetricsType};
    if (path == "/healthz") return Health(monitor);
    if (path == "/readyz")
      return monitor.server.ready ? Health(monitor)
                                  : HttpReply{503, "no server here takes clients yet\n"};
    return {404, "there are /metrics, /healthz and /readyz\n"};
  });
}

}  // namespace rowhouse
