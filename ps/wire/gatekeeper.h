#ifndef PS_WIRE_GATEKEEPER_H_
#define PS_WIRE_GATEKEEPER_H_

#include <optional>
#include <set>
#include <string>
#include <zmq.hpp>

#include "ps/wire/context_thread.h"

namespace rowhouse {

// Tells ZeroMQ which clients may finish a CURVE handshake with a socket of this context (ZAP, its
// RFC 27). Without one ZeroMQ admits every key, so make it before listening.
class Gatekeeper {
 public:
  Gatekeeper(zmq::context_t& context, std::set<std::string> allowed);

 private:
  void AnswerOne();

  const std::set<std::string> allowed_;
  zmq::socket_t socket_;
  std::optional<ContextThread> thread_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_GATEKEEPER_H_
