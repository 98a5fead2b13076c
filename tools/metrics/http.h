// The HTTP server for metrics, over cpp-httplib. It has several threads, since a scrape may wait
// for a busy server and must not delay a health check.
#ifndef TOOLS_METRICS_HTTP_H_
#define TOOLS_METRICS_HTTP_H_

#include <functional>
#include <string>
#include <string_view>

#include "ps/wire/endpoint.h"

namespace rowhouse {

struct HttpReply {
  int status = 200;
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
};

// Throws the InputError for what `errno` says.
[[noreturn]] void FailToListen(const Endpoint& address);

// Answers GET and HEAD on threads of its own, which take no signals, until the process ends. It is
// never stopped, since that would have to wait for its clients: so `respond` may be running while
// the process exits, and must use nothing that is ever destroyed.
//
// Throws InputError if it cannot listen on the address, which is resolved.
void ServeHttp(const Endpoint& address, std::function<HttpReply(std::string_view path)> respond);

}  // namespace rowhouse

#endif  // TOOLS_METRICS_HTTP_H_
