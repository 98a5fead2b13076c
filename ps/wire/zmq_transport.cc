#include "ps/wire/zmq_transport.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>
#include <zmq.hpp>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

// ZeroMQ names a connection by five bytes of its own choosing.
constexpr size_t kPeerBytes = 5;

zmq::socket_t NewSocket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::ipv6, endpoint.is_ipv6());
  socket.set(zmq::sockopt::maxmsgsize, int64_t{kLongestMessage});
  // Room for a whole window, sent twice, and heartbeats. ZeroMQ learns only after half a queue that
  // it has been read, hence the further doubling.
  socket.set(zmq::sockopt::sndhwm, int{8 * kWindowRequests});
  socket.set(zmq::sockopt::rcvhwm, int{2 * kWindowRequests});
  return socket;
}

zmq::message_t ToFrame(const Message& message) {
  constexpr size_t kCheaperToCopy = 1024;
  if (message.bytes.size() < kCheaperToCopy) return {message.bytes.data(), message.bytes.size()};
  const auto release = [](void* /*bytes*/, void* share) { delete static_cast<Message*>(share); };
  return {const_cast<uint8_t*>(message.bytes.data()), message.bytes.size(), release,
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
  explicit Listener(const Endpoint& address)
      : socket_(NewSocket(context_, zmq::socket_type::router, address)) {
    socket_.set(zmq::sockopt::linger, 1000);  // for a server's last words
    socket_.set(zmq::sockopt::backlog, 4096);
    try {
      socket_.bind("tcp://" + address.ToString());
    } catch (const zmq::error_t& error) {
      Fail<InputError>("cannot listen on {}: {}; {}", address.ToString(), error.what(),
                       error.num() == EADDRINUSE ? "the port is taken, so choose another"
                                                 : "give an address of this machine with --bind");
    }
  }

  // A reply that does not fit the queue is dropped, and the client asks again.
  void Send(Peer to, const Message& message) override {
    SendFrame(socket_, {&to, kPeerBytes}, ZMQ_SNDMORE);
    SendFrame(socket_, ToFrame(message));
  }

  std::optional<Envelope> Receive(Duration patience) override {
    socket_.set(zmq::sockopt::rcvtimeo, ToMilliseconds(patience));
    zmq::message_t name;
    if (!ReceiveFrame(socket_, name)) return std::nullopt;
    // Frames arrive together. A message of several is not ours, and its last is as good as any to
    // be refused by.
    zmq::message_t frame;
    while (!ReceiveFrame(socket_, frame) || frame.more()) continue;
    if (name.size() != kPeerBytes) return std::nullopt;
    Peer peer = 0;
    std::memcpy(&peer, name.data(), kPeerBytes);
    return Envelope{peer, FromFrame(std::move(frame))};
  }

 private:
  zmq::context_t context_;
  zmq::socket_t socket_;
};

class Dialer : public Transport {
 public:
  explicit Dialer(std::span<const Endpoint> servers) {
    for (const Endpoint& server : servers) {
      zmq::socket_t& socket =
          sockets_.emplace_back(NewSocket(context_, zmq::socket_type::dealer, server));
      socket.set(zmq::sockopt::linger, 0);
      socket.set(zmq::sockopt::reconnect_ivl, 10);
      socket.set(zmq::sockopt::reconnect_ivl_max, 500);
      try {
        socket.connect("tcp://" + server.ToString());
      } catch (const zmq::error_t& error) {
        Fail<InputError>("cannot connect to {}: {}", server.ToString(), error.what());
      }
      polled_.push_back({socket.handle(), 0, ZMQ_POLLIN, 0});
    }
  }

  void Send(Peer to, const Message& message) override { SendFrame(sockets_[to], ToFrame(message)); }

  std::optional<Envelope> Receive(Duration patience) override {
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

 private:
  zmq::context_t context_;
  std::vector<zmq::socket_t> sockets_;
  std::vector<zmq_pollitem_t> polled_;
};

}  // namespace

std::unique_ptr<Transport> Listen(const Endpoint& address) {
  return std::make_unique<Listener>(address);
}

std::unique_ptr<Transport> Dial(std::span<const Endpoint> servers) {
  return std::make_unique<Dialer>(servers);
}

}  // namespace rowhouse
