#include "tools/metrics/http.h"

#include <civetweb.h>
#include <pthread.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

struct Driver {
  std::function<HttpReply(std::string_view path)> respond;
  struct sigaction on_closed_pipe {};
};

// What civetweb has had to say on this thread. It has no other way to tell why it cannot start.
thread_local std::string* complaints = nullptr;

Driver& SiteOf(const mg_context* context) {
  return *static_cast<Driver*>(mg_get_user_data(context));
}

HttpReply ReplyTo(const Driver& site, std::string_view method, const char* path) {
  if (method != "GET" && method != "HEAD") return {405, "only GET and HEAD are served\n"};
  try {
    return site.respond(path != nullptr ? path : "");
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

// It takes every request, so none reaches civetweb's own handlers of files and scripts.
int Answer(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const std::string_view method = request.request_method;
  const HttpReply reply = ReplyTo(SiteOf(mg_get_context(connection)), method, request.local_uri);
  const std::string bytes = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
      "Connection: close\r\n\r\n{}",
      reply.status, mg_get_response_code_text(connection, reply.status), reply.content_type,
      reply.body.size(), method == "HEAD" ? "" : reply.body);
  mg_write(connection, bytes.data(), bytes.size());
  return reply.status;
}

int Note(const mg_connection* /*connection*/, const char* message) {
  if (complaints != nullptr) complaints->append(complaints->empty() ? "" : "; ").append(message);
  return 1;
}

// Each of civetweb's threads begins by having the whole process ignore SIGPIPE.
void* RestoreClosedPipe(const mg_context* context, int /*kind*/) {
  sigaction(SIGPIPE, &SiteOf(context).on_closed_pipe, nullptr);
  return nullptr;
}

// Threads inherit the mask, and a signal must break the waits of those that do the work.
mg_context* StartDeaf(Driver& site, const char** options) {
  mg_callbacks callbacks{};
  callbacks.begin_request = Answer;
  callbacks.log_message = Note;
  callbacks.init_thread = RestoreClosedPipe;
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  mg_context* context = mg_start(&callbacks, &site, options);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return context;
}

}  // namespace

void ServeHttp(const Endpoint& address, std::function<HttpReply(std::string_view path)> respond) {
  if (address.is_ipv6() && mg_check_feature(MG_FEATURES_IPV6) == 0) {
    Fail<InputError>(
        "cannot listen on {}: this system's civetweb library has no IPv6; give an IPv4 address",
        address.ToString());
  }
  auto site = std::make_unique<Driver>(Driver{std::move(respond)});
  sigaction(SIGPIPE, nullptr, &site->on_closed_pipe);
  const std::string port = address.ToString();
  // A client that says nothing holds a thread until the timeout.
  std::array<const char*, 7> options = {"listening_ports",    port.c_str(), "num_threads", "8",
                                        "request_timeout_ms", "2000",       nullptr};
  std::string cause;
  complaints = &cause;
  const bool started = StartDeaf(*site, options.data()) != nullptr;
  complaints = nullptr;
  if (started) return static_cast<void>(site.release());
  for (const auto& [number, remedy] :
       {std::pair(EADDRINUSE, "the port is taken, so choose another"),
        {EADDRNOTAVAIL, "give an address of this machine"},
        {EACCES, "choose a port from 1024 on"}}) {
    const std::string_view text = std::strerror(number);
    if (cause.find(text) != std::string::npos)
      Fail<InputError>("cannot listen on {}: {}; {}", port, text, remedy);
  }
  Fail<InputError>("cannot listen on {}: {}", port, cause);
}

}  // namespace rowhouse
