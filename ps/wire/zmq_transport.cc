#include "ps/wire/zmq_transport.h"

#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>
#include <zmq.hpp>

#include "ps/base/descriptor.h"
#include "ps/base/fail.h"
#include "ps/wire/gatekeeper.h"
#include "ps/wire/handshake_watch.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

// ZeroMQ names a connection by five bytes of its own choosing.
constexpr size_t kPeerBytes = 5;

zmq::socket_t NewSocket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::ipv6, NeedsIpv6(endpoint));
  socket.set(zmq::sockopt::maxmsgsize, int64_t{kLongestMessage});
  // Room for a whole window, sent twice, and heartbeats. ZeroMQ learns only after half a queue that
  // it has been read, hence the further doubling.
  socket.set(zmq::sockopt::sndhwm, int{8 * kWindowRequests});
  socket.set(zmq::sockopt::rcvhwm, int{2 * kWindowRequests});
  return socket;
}

// third_party/tsan_suppressions.cc names this.
void ReleaseSentMessage(void* /*bytes*/, void* share) { delete static_cast<Message*>(share); }

zmq::message_t ToFrame(const Message& message) {
  constexpr size_t kCheaperToCopy = 1024;
  if (message.bytes.size() < kCheaperToCopy) return {message.bytes.data(), message.bytes.size()};
  return {const_cast<uint8_t*>(message.bytes.data()), message.bytes.size(), ReleaseSentMessage,
          new Message(message)};
}

Message FromFrame(zmq::message_t frame) {
  const size_t size = frame.size();
  const auto kept = std::make_shared<zmq::message_t>(std::move(frame));
  if (reinterpret_cast<uintptr_t>(kept->data()) % alignof(uint64_t) == 0) {
    return {kept, {kept->data<uint8_t>(), size}};
  }
  const auto copy =
      std::make_shared<std::vector<uint8_t>>(kept->data<uint8_t>(), kept->data<uint8_t>() + size);
  return {copy, *copy};
}

// False if nothing came in time, or a signal did.
bool ReceiveFrame(zmq::socket_t& socket, zmq::message_t& frame, int flags = 0) {
  if (zmq_msg_recv(frame.handle(), socket.handle(), flags) >= 0) return true;
  if (errno != EAGAIN && errno != EINTR) Fail("cannot receive: {}", zmq_strerror(errno));
  return false;
}

void SendFrame(zmq::socket_t& socket, zmq::message_t frame, int flags = 0) {
  while (zmq_msg_send(frame.handle(), socket.handle(), flags | ZMQ_DONTWAIT) < 0) {
    if (errno == EAGAIN) return;
    if (errno != EINTR) Fail("cannot send: {}", zmq_strerror(errno));
  }
}

class Listener : public Transport {
 public:
  Listener(const Endpoint& address, const std::optional<ServerKeys>& keys)
      : socket_(NewSocket(context_, zmq::socket_type::router, address)) {
    socket_.set(zmq::sockopt::linger, 1000);  // so that a server's last replies are sent
    socket_.set(zmq::sockopt::backlog, 4096);
    if (keys) {
      gatekeeper_.emplace(context_, *keys);
      socket_.set(zmq::sockopt::curve_server, true);
      socket_.set(zmq::sockopt::curve_secretkey, keys->secret_key);
    }
    try {
      socket_.bind("tcp://" + address.ToString());
    } catch (const zmq::error_t& error) {
      Fail<InputError>("cannot listen on {}: {}; {}", address.ToString(), error.what(),
                       error.num() == EADDRINUSE
                           ? "the port is taken, so choose another"
                           : Spell("give an address of this machine with $bind"));
    }
  }

  // A reply that does not fit the queue is dropped, and the client asks again.
  void Send(Peer to, const Message& message) override {
    SendFrame(socket_, {&to, kPeerBytes}, ZMQ_SNDMORE);
    SendFrame(socket_, ToFrame(message));
  }

  bool Probe(Peer to, const Message& message) override {
    socket_.set(zmq::sockopt::router_mandatory, true);
    const bool queued =
        zmq_send(socket_.handle(), &to, kPeerBytes, ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0;
    const bool closed = !queued && errno == EHOSTUNREACH;
    socket_.set(zmq::sockopt::router_mandatory, false);
    if (queued) SendFrame(socket_, ToFrame(message));
    return !closed;
  }

  std::optional<Envelope> Receive(Duration patience) override {
    zmq::message_t name;
    if (!AwaitFrame(name, patience)) return std::nullopt;
    // Frames arrive together. Our messages have one; of any other the last is kept, which the
    // server then refuses as malformed.
    zmq::message_t frame;
    while (!ReceiveFrame(socket_, frame) || frame.more()) continue;
    if (name.size() != kPeerBytes) return std::nullopt;
    Peer peer = 0;
    std::memcpy(&peer, name.data(), kPeerBytes);
    const bool read_only = gatekeeper_ && Gatekeeper::IsReadOnly(frame);
    return Envelope{peer, FromFrame(std::move(frame)), read_only};
  }

  std::function<void()> NewWaker() override {
    if (!alarm_.valid()) alarm_ = Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!alarm_.valid()) Fail("cannot open an eventfd: {}; raise `ulimit -n`", LastSystemError());
    return [alarm = alarm_.get()] { eventfd_write(alarm, 1); };
  }

 private:
  bool AwaitFrame(zmq::message_t& frame, Duration patience) {
    if (!alarm_.valid()) {  // which saves the system calls of a poll
      socket_.set(zmq::sockopt::rcvtimeo, ToMilliseconds(patience));
      return ReceiveFrame(socket_, frame);
    }
    if (ReceiveFrame(socket_, frame, ZMQ_DONTWAIT)) return true;
    std::array<zmq_pollitem_t, 2> polled{
        {{socket_.handle(), 0, ZMQ_POLLIN, 0}, {nullptr, alarm_.get(), ZMQ_POLLIN, 0}}};
    zmq_poll(polled.data(), polled.size(), ToMilliseconds(patience));
    if (eventfd_t count = 0; polled[1].revents != 0) eventfd_read(alarm_.get(), &count);
    return polled[0].revents != 0 && ReceiveFrame(socket_, frame, ZMQ_DONTWAIT);
  }

  Descriptor alarm_;
  zmq::context_t context_;
  std::optional<Gatekeeper> gatekeeper_;
  zmq::socket_t socket_;
};

zmq::socket_t NewDealer(zmq::context_t& context, const Endpoint& server, size_t index,
                        const std::optional<ClientKeys>& keys, Duration timeout) {
  zmq::socket_t socket = NewSocket(context, zmq::socket_type::dealer, server);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::reconnect_ivl, 10);
  socket.set(zmq::sockopt::reconnect_ivl_max, 500);
  // A host that vanishes closes nothing. So a connection is given up after half the timeout of
  // silence, at any stage, which leaves time to reach the server's replacement.
  const int patience_ms = std::max<int>(ToMilliseconds(timeout / 2), 500);
  socket.set(zmq::sockopt::connect_timeout, patience_ms);
  socket.set(zmq::sockopt::handshake_ivl, patience_ms);
  socket.set(zmq::sockopt::heartbeat_timeout, patience_ms);
  socket.set(zmq::sockopt::heartbeat_ivl, patience_ms / 4);
  if (keys) {
    socket.set(zmq::sockopt::curve_serverkey, keys->server(index).key);
    socket.set(zmq::sockopt::curve_publickey, keys->public_key);
    socket.set(zmq::sockopt::curve_secretkey, keys->secret_key);
  }
  return socket;
}

// ZeroMQ aborts the process if it cannot get descriptors for its own threads, so try them first.
zmq::context_t NewDialingContext(size_t servers) {
  std::vector<Descriptor> trial(16 + 4 * servers);
  for (Descriptor& spare : trial) {
    spare = Descriptor(eventfd(0, EFD_CLOEXEC));
    if (spare.valid()) continue;
    Fail("cannot open sockets to {} servers: {}; raise `ulimit -n`", servers, LastSystemError());
  }
  trial.clear();
  return {};
}

class Dialer : public Transport {
 public:
  // Without a role, refusals are not watched for.
  Dialer(std::span<const Endpoint> servers, const std::optional<ClientKeys>& keys, Duration timeout,
         std::optional<ServerRole> watched_role)
      : servers_(servers.begin(), servers.end()), context_(NewDialingContext(servers.size())) {
    if (keys && keys->servers.size() != 1 && keys->servers.size() != servers.size()) {
      Fail<InputError>(
          "{} holds the keys of {} servers, not of {}; give an endpoint for each, in order",
          keys->folder.string(), keys->servers.size(), servers.size());
    }
    // A watched server takes three, and ZeroMQ's own limit is 1,023.
    context_.set(zmq::ctxopt::max_sockets, static_cast<int>(3 * servers.size() + kSpareSockets));
    try {
      for (size_t i = 0; i < servers.size(); ++i) {
        sockets_.push_back(NewDealer(context_, servers[i], i, keys, timeout));
      }
      if (watched_role) watch_.emplace(context_, sockets_, servers, keys, *watched_role);
    } catch (const zmq::error_t& error) {
      Fail("cannot open sockets to {} servers: {}; raise `ulimit -n`", servers.size(),
           error.what());
    }
    for (size_t i = 0; i < servers.size(); ++i) {
      try {
        sockets_[i].connect("tcp://" + servers[i].ToString());
      } catch (const zmq::error_t& error) {
        Fail<InputError>("cannot connect to {}: {}", servers[i].ToString(), error.what());
      }
      polled_.push_back({sockets_[i].handle(), 0, ZMQ_POLLIN, 0});
    }
  }

  void Send(Peer to, const Message& message) override { SendFrame(sockets_[to], ToFrame(message)); }

  std::string ExplainSilence(Peer server) const override {
    return ResolverError(servers_[server]).value_or(Transport::ExplainSilence(server));
  }

  std::optional<Envelope> Receive(Duration patience) override {
    std::optional<Envelope> envelope = Await(patience);
    if (!envelope && watch_) watch_->ThrowIfRefused();
    return envelope;
  }

 private:
  static constexpr size_t kSpareSockets = 64;

  std::optional<Envelope> Await(Duration patience) {
    zmq::message_t frame;
    if (sockets_.size() == 1) {  // which saves the system calls of a poll
      sockets_[0].set(zmq::sockopt::rcvtimeo, ToMilliseconds(patience));
      if (!ReceiveFrame(sockets_[0], frame)) return std::nullopt;
      return Envelope{0, FromFrame(std::move(frame))};
    }
    for (bool may_poll = true;; may_poll = false) {
      for (size_t i = 0; i < polled_.size(); ++i) {
        if (std::exchange(polled_[i].revents, 0) == 0) continue;
        if (ReceiveFrame(sockets_[i], frame, ZMQ_DONTWAIT)) {
          return Envelope{i, FromFrame(std::move(frame))};
        }
      }
      if (!may_poll) return std::nullopt;
      zmq_poll(polled_.data(), static_cast<int>(polled_.size()), ToMilliseconds(patience));
    }
  }

  std::vector<Endpoint> servers_;
  zmq::context_t context_;
  std::vector<zmq::socket_t> sockets_;
  std::vector<zmq_pollitem_t> polled_;
  std::optional<HandshakeWatch> watch_;
};

}  // namespace

std::unique_ptr<Transport> Listen(const Endpoint& address, const std::optional<ServerKeys>& keys) {
  return std::make_unique<Listener>(address, keys);
}

std::unique_ptr<Transport> Dial(std::span<const Endpoint> servers,
                                const std::optional<ClientKeys>& keys, Duration timeout,
                                ServerRole role) {
  return std::make_unique<Dialer>(servers, keys, timeout, role);
}

std::unique_ptr<Outbox> DialOneWay(std::span<const Endpoint> servers,
                                   const std::optional<ClientKeys>& keys, Duration timeout) {
  return std::make_unique<Dialer>(servers, keys, timeout, /*watched_role=*/std::nullopt);
}

}  // namespace rowhouse
