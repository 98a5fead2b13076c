#include "tools/metrics/http.h"

#include <httplib.h>
#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <thread>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using Responder = std::function<HttpReply(std::string_view path)>;

HttpReply ReplyTo(const Responder& respond, const httplib::Request& request) {
  if (request.method != "GET" && request.method != "HEAD")
    return {405, "only GET and HEAD are served\n"};
  try {
    return respond(request.path);
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

// The library's constructor has the whole process ignore SIGPIPE.
std::unique_ptr<httplib::Server> NewServer() {
  struct sigaction on_closed_pipe {};
  sigaction(SIGPIPE, nullptr, &on_closed_pipe);
  auto server = std::make_unique<httplib::Server>();
  sigaction(SIGPIPE, &on_closed_pipe, nullptr);
  return server;
}

}  // namespace

void FailToListen(const Endpoint& address) {
  const char* remedy = errno == EADDRINUSE ? "the port is taken, so choose another"
                       : errno == EACCES   ? "choose a port from 1024 on"
                                           : "give an address of this machine";
  const std::string cause = LastSystemError();
  Fail<InputError>("cannot listen on {}: {}; {}", address.ToString(), cause, remedy);
}

void ServeHttp(const Endpoint& address, Responder respond) {
  // A client that says nothing holds a thread until the timeout.
  constexpr int kThreads = 8;
  constexpr int kTimeoutSeconds = 2;
  std::unique_ptr<httplib::Server> server = NewServer();
  server->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server->set_read_timeout(kTimeoutSeconds)
      .set_keep_alive_timeout(kTimeoutSeconds)
      .set_keep_alive_max_count(1);
  // Its default is SO_REUSEPORT, with which two processes would share the port unawares.
  server->set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server->set_pre_routing_handler(
      [respond = std::move(respond)](const auto& request, auto& response) {
        const HttpReply reply = ReplyTo(respond, request);
        // Left to the library, success is 200, or 206 for a range.
        if (reply.status != 200) response.status = reply.status;
        response.set_header("Allow", "GET, HEAD");
        response.set_content(reply.body, std::string(reply.content_type));
        return httplib::Server::HandlerResponse::Handled;
      });
  if (!server->bind_to_port(address.host, address.port)) FailToListen(address);
  // Threads inherit the mask, and a signal must break the waits of those that do the work.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread([server = std::move(server)] { server->listen_after_bind(); }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace rowhouse
