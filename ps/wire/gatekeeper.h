#ifndef PS_WIRE_GATEKEEPER_H_
#define PS_WIRE_GATEKEEPER_H_

#include <optional>
#include <set>
#include <string>
#include <zmq.hpp>

#include "ps/wire/context_thread.h"
#include "ps/wire/keys.h"

namespace rowhouse {

// Tells ZeroMQ which clients may finish a CURVE handshake with a socket of this context (ZAP, its
// RFC 27). Without one ZeroMQ admits every key, so make it before listening.
class Gatekeeper {
 public:
  Gatekeeper(zmq::context_t& context, const ServerKeys& keys);

  // Whether the frame came from a client whose key allows only reading.
  static bool IsReadOnly(const zmq::message_t& frame);

 private:
  void AnswerOne();

  const std::set<std::string> allowed_;
  const std::set<std::string> read_only_;
  zmq::socket_t socket_;
  std::optional<ContextThread> thread_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_GATEKEEPER_H_
