#ifndef PS_CLIENT_CONNECTION_H_
#define PS_CLIENT_CONNECTION_H_

#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "ps/client/session.h"
#include "ps/wire/pump.h"

namespace rowhouse {

// A session on real sockets. Replies are handled on the caller's thread while it waits. The only
// other thread sends heartbeats, on sockets of its own, so a slow caller is not taken for dead.
class Connection {
 public:
  explicit Connection(const SessionOptions& options);

  Session& session() { return session_; }

  // Returns when the call is done, or once `until` has passed and no reply is at hand. An
  // interrupt, or a server that refuses the keys, ends the session, and so fails the call.
  void Wait(const Call& call, Time until = Time::max());

  // Says goodbye, and gives that a moment to arrive.
  void Close(const std::optional<std::string>& failure = std::nullopt);

 private:
  void StartHeartbeats();

  std::vector<Endpoint> servers_;
  std::optional<ClientKeys> keys_;
  std::unique_ptr<Transport> transport_;
  Session session_;
  Pump pump_;
  std::jthread heartbeats_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_CONNECTION_H_
