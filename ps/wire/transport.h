// How messages travel. The state machines of clients and servers see only an Outbox, and survive
// any loss, repetition or delay, so a transport promises nothing but whole messages.
#ifndef PS_WIRE_TRANSPORT_H_
#define PS_WIRE_TRANSPORT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ps/base/clock.h"

namespace rowhouse {

// Immutable bytes, aligned to 8. Copies share them.
struct Message {
  std::shared_ptr<const void> owner;
  std::span<const uint8_t> bytes;
};

// For a client, a server's index; for a server, one connection.
using Peer = uint64_t;

struct Envelope {
  Peer peer = 0;
  Message message;
  // The key of the connection allows only reading.
  bool read_only = false;
};

class Outbox {
 public:
  virtual ~Outbox() = default;

  // Never blocks; drops what it cannot queue.
  virtual void Send(Peer to, const Message& message) = 0;

  // For a server: sends, and returns false if that connection is known to be closed.
  virtual bool Probe(Peer to, const Message& message) {
    Send(to, message);
    return true;
  }

  // For a client: the end of a message that says that this server has never answered.
  virtual std::string ExplainSilence(Peer /*server*/) const { return "is it running?"; }
};

// For one thread at a time.
class Transport : public Outbox {
 public:
  // The next message, or nothing after `patience` or a signal.
  virtual std::optional<Envelope> Receive(Duration patience) = 0;

  // For a server: a function by which any thread can make the current or next Receive return. It
  // must not outlive the transport, and is empty if that has none.
  virtual std::function<void()> NewWaker() { return {}; }
};

}  // namespace rowhouse

#endif  // PS_WIRE_TRANSPORT_H_
