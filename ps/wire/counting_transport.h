#ifndef PS_WIRE_COUNTING_TRANSPORT_H_
#define PS_WIRE_COUNTING_TRANSPORT_H_

#include <atomic>

#include "ps/wire/transport.h"

namespace rowhouse {

// Any thread may read them.
struct ByteCounts {
  std::atomic<uint64_t> received = 0;
  std::atomic<uint64_t> sent = 0;
};

// Counts the bytes of the messages that pass through another transport.
class CountingTransport final : public Transport {
 public:
  CountingTransport(Transport& inner, ByteCounts& counts) : inner_(inner), counts_(counts) {}

  void Send(Peer to, const Message& message) override {
    counts_.sent += message.bytes.size();
    inner_.Send(to, message);
  }

  bool Probe(Peer to, const Message& message) override { return inner_.Probe(to, message); }

  std::optional<Envelope> Receive(Duration patience) override {
    std::optional<Envelope> envelope = inner_.Receive(patience);
    if (envelope) counts_.received += envelope->message.bytes.size();
    return envelope;
  }

 private:
  Transport& inner_;
  ByteCounts& counts_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_COUNTING_TRANSPORT_H_
