#include "tools/metrics/endpoint.h"

#include <fmt/format.h>

#include "tools/metrics/exposition.h"
#include "tools/metrics/http.h"

namespace rowhouse {
namespace {

// To wait or to compute is no illness, however long it takes: every wait has a deadline of its own.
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
