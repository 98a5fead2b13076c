#include "tools/predictor/http_server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr timeval kTick = {0, 100'000};

template <auto kFree>
struct FreeWith {
  void operator()(auto* pointer) const { kFree(pointer); }
};

// libevent times only silence. These add the limits on a whole request, and on connections.
class Connections {
 public:
  explicit Connections(const HttpLimits& limits) : limits_(limits) {
    constexpr rlim_t kOtherDescriptors = 128;
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > kOtherDescriptors)
      limits_.connections =
          std::min<size_t>(limits.connections, files.rlim_cur - kOtherDescriptors);
  }
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections() {
    for (const auto& [stream, state] : open_) bufferevent_decref(stream);
  }

  bufferevent* Open(event_base* base) {
    if (++opened_ % 64 == 0) ForgetClosed();
    bufferevent* const stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    // This reference keeps the socket ours until ForgetClosed.
    bufferevent_incref(stream);
    State& state = open_[stream] = {stream, limits_.header_bytes + limits_.body_bytes};
    evbuffer_add_cb(bufferevent_get_input(stream), NoteBytes, &state);
    return stream;
  }

  void Answered(bufferevent* stream) { open_.at(stream).Begin(/*request=*/false); }

  void EnforceLimits() {
    constexpr std::string_view kTooSlow =
        "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
    ForgetClosed();
    const Time now = SystemClock().Now();
    std::vector<std::pair<Time, bufferevent*>> by_age;
    for (const auto& [stream, state] : open_) {
      by_age.emplace_back(state.since, stream);
      if (!state.in_request || now - state.since < limits_.request_time) continue;
      send(bufferevent_getfd(stream), kTooSlow.data(), kTooSlow.size(),
           MSG_NOSIGNAL | MSG_DONTWAIT);
      Close(stream);
    }
    if (by_age.size() <= limits_.connections) return;
    std::ranges::sort(by_age);
    for (size_t i = 0; i + limits_.connections < by_age.size(); ++i) Close(by_age[i].second);
  }

 private:
  struct State {
    void Begin(bool request) {
      since = SystemClock().Now();
      in_request = request;
    }

    bufferevent* stream = nullptr;
    size_t most_unread_bytes = 0;
    // The start of the request, or else of the quiet.
    Time since = SystemClock().Now();
    bool in_request = false;
  };

  // To libevent it looks as if the client had left.
  static void Close(bufferevent* stream) {
    bufferevent_disable(stream, EV_READ);
    bufferevent_trigger_event(stream, BEV_EVENT_READING | BEV_EVENT_ERROR,
                              BEV_TRIG_DEFER_CALLBACKS);
  }

  static void NoteBytes(evbuffer* input, const evbuffer_cb_info* change, void* own) {
    State& state = *static_cast<State*>(own);
    if (change->n_added == 0) return;
    if (!state.in_request) state.Begin(/*request=*/true);
    // libevent has no limit on the line that gives a chunk's size, nor on requests sent ahead.
    if (evbuffer_get_length(input) > state.most_unread_bytes) Close(state.stream);
  }

  // When libevent lets go of a stream, it clears the callbacks.
  void ForgetClosed() {
    std::erase_if(open_, [](auto& entry) {
      bufferevent_event_cb on_event = nullptr;
      bufferevent_getcb(entry.first, nullptr, nullptr, &on_event, nullptr);
      if (on_event == nullptr) bufferevent_decref(entry.first);
      return on_event == nullptr;
    });
  }

  HttpLimits limits_;
  std::unordered_map<bufferevent*, State> open_;
  uint64_t opened_ = 0;
};

class HttpServer {
 public:
  HttpServer(const HttpLimits& limits, const HttpHandlers& handlers)
      : handlers_(handlers),
        base_(NewBase()),
        connections_(limits),
        http_(evhttp_new(base_.get())),
        tick_(event_new(base_.get(), -1, EV_PERSIST, OnTick, this)) {
    evhttp* const http = http_.get();
    evhttp_set_max_headers_size(http, static_cast<ev_ssize_t>(limits.header_bytes));
    evhttp_set_max_body_size(http, static_cast<ev_ssize_t>(limits.body_bytes));
    evhttp_set_timeout(http, static_cast<int>(limits.idle_time.count()));
    // A client sees the 413 only if the rest of its body is taken.
    evhttp_set_flags(http, EVHTTP_SERVER_LINGERING_CLOSE);
    evhttp_set_allowed_methods(http, UINT16_MAX);
    evhttp_set_bevcb(
        http,
        [](event_base* base, void* all) { return static_cast<Connections*>(all)->Open(base); },
        &connections_);
    evhttp_set_gencb(
        http,
        [](evhttp_request* request, void* self) {
          static_cast<HttpServer*>(self)->Respond(request);
        },
        this);
  }

  void Run(const Endpoint& address) {
    port_ = evhttp_bind_socket_with_handle(http_.get(), address.host.c_str(), address.port);
    if (port_ == nullptr) FailToListen(address);
    // Connections inherit the option. libevent's own backlog is 128.
    const int on = 1;
    setsockopt(evhttp_bound_socket_get_fd(port_), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    listen(evhttp_bound_socket_get_fd(port_), SOMAXCONN);
    event_add(tick_.get(), &kTick);
    handlers_.on_listening();
    event_base_dispatch(base_.get());
  }

 private:
  static event_base* NewBase() {
    // What libevent would print is about single connections, or is thrown as well.
    event_set_log_callback([](int /*severity*/, const char* /*text*/) {});
    const std::unique_ptr<event_config, FreeWith<event_config_free>> config(event_config_new());
    // The change list saves most calls of epoll_ctl.
    event_config_set_flag(config.get(),
                          EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    event_base* const base = event_base_new_with_config(config.get());
    if (base == nullptr) Fail("cannot wait for connections: {}", LastSystemError());
    return base;
  }

  static void OnTick(evutil_socket_t /*none*/, int16_t /*what*/, void* self) {
    HttpServer& server = *static_cast<HttpServer*>(self);
    server.connections_.EnforceLimits();
    if (PendingInterrupt() == 0 || server.port_ == nullptr) return;
    evhttp_del_accept_socket(server.http_.get(), std::exchange(server.port_, nullptr));
    event_base_loopexit(server.base_.get(), &kTick);
  }

  HttpReply ReplyTo(evhttp_request* request) const {
    const evhttp_cmd_type method = evhttp_request_get_command(request);
    if (method != EVHTTP_REQ_POST && method != EVHTTP_REQ_GET && method != EVHTTP_REQ_HEAD)
      return {405, "only GET, HEAD and POST are served\n"};
    const char* const path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    evbuffer* const body = evhttp_request_get_input_buffer(request);
    try {
      return handlers_.respond(
          {method == EVHTTP_REQ_POST,
           path != nullptr ? path : "",
           {reinterpret_cast<const char*>(evbuffer_pullup(body, -1)), evbuffer_get_length(body)}});
    } catch (const std::exception& error) {
      return {500, fmt::format("{}\n", error.what())};
    }
  }

  void Respond(evhttp_request* request) {
    const HttpReply reply = ReplyTo(request);
    connections_.Answered(
        evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)));
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      std::string(reply.content_type).c_str());
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
      evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
    evhttp_send_reply(request, reply.status, nullptr, nullptr);
  }

  const HttpHandlers& handlers_;
  const std::unique_ptr<event_base, FreeWith<event_base_free>> base_;
  Connections connections_;
  const std::unique_ptr<evhttp, FreeWith<evhttp_free>> http_;
  const std::unique_ptr<event, FreeWith<event_free>> tick_;
  evhttp_bound_socket* port_ = nullptr;
};

}  // namespace

void RunHttpServer(const Endpoint& address, const HttpLimits& limits,
                   const HttpHandlers& handlers) {
  // A client may leave before its reply.
  std::signal(SIGPIPE, SIG_IGN);
  HttpServer(limits, handlers).Run(address);
}

}  // namespace rowhouse
