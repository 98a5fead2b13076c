// ZeroMQ hides a failed handshake: it retries, or gives up, in silence. This finds out the cause.
//
// Only a key that is not on the list is reported as such. With the wrong server key, and mostly
// when just one side has keys, a client sees no more than a server that hangs up, as a dying one
// does too, or a proxy with nothing behind it. So after each hang-up the server is asked for its
// greeting, which shows that it is alive and whether it uses keys.
#ifndef PS_WIRE_HANDSHAKE_WATCH_H_
#define PS_WIRE_HANDSHAKE_WATCH_H_

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <zmq.hpp>

#include "ps/wire/context_thread.h"
#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"

namespace rowhouse {

class HandshakeWatch {
 public:
  // sockets[i] has yet to connect to servers[i]. Destroy the watch before them.
  HandshakeWatch(zmq::context_t& context, std::span<zmq::socket_t> sockets,
                 std::span<const Endpoint> servers, const std::optional<ClientKeys>& keys);

  // Throws InputError once a server is known to turn this client away.
  void ThrowIfRefused() const;

 private:
  struct Line {
    Endpoint server;
    zmq::socket_t events;
    // In a row, by a server that was found alive after each.
    int hang_ups = 0;
  };

  void AwaitEvents();
  std::optional<std::string> FindRefusal(Line& line);
  std::optional<std::string> ExplainHangUp(Line& line);
  std::string Mismatch() const;

  zmq::context_t& context_;
  // Empty for a client without keys.
  const Path key_folder_;
  std::vector<Line> lines_;
  mutable std::mutex mutex_;
  std::string refusal_;
  std::optional<ContextThread> thread_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_HANDSHAKE_WATCH_H_
