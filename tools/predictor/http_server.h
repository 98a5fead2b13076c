// An HTTP server for many small requests: one thread, on libevent. A client that stalls holds a
// socket and no thread.
#ifndef TOOLS_PREDICTOR_HTTP_SERVER_H_
#define TOOLS_PREDICTOR_HTTP_SERVER_H_

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "ps/wire/endpoint.h"
#include "tools/metrics/http.h"

namespace rowhouse {

struct HttpRequest {
  // Otherwise it is a GET or a HEAD.
  bool is_post = false;
  std::string_view path;
  std::string_view body;
};

struct HttpLimits {
  size_t header_bytes = 16 << 10;
  size_t body_bytes = 1 << 20;
  // From a request's first byte to its last.
  std::chrono::milliseconds request_time{10'000};
  // For a connection without a request, or a client that does not read its reply.
  std::chrono::seconds idle_time{60};
  // With more, those that have been quiet longest are closed.
  size_t connections = 4096;
};

struct HttpHandlers {
  std::function<void()> on_listening;
  std::function<HttpReply(const HttpRequest&)> respond;
};

// Returns once the process is interrupted and the replies under way have had a moment to leave.
// Throws InputError if it cannot listen on the address, which is resolved.
void RunHttpServer(const Endpoint& address, const HttpLimits& limits, const HttpHandlers& handlers);

}  // namespace rowhouse

#endif  // TOOLS_PREDICTOR_HTTP_SERVER_H_
