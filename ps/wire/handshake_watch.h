// ZeroMQ hides a failed handshake: it retries, or gives up, in silence. This finds out the cause.
//
// Only a key that is not on the list is reported as such. With the wrong server key, and mostly
// when just one side has keys, a client sees no more than a server that hangs up, as a dying one
// does too, or a proxy with nothing behind it. So after each hang-up the server is asked for its
// greeting, which shows that it is alive and whether it uses keys.
#ifndef PS_WIRE_HANDSHAKE_WATCH_H_
#define PS_WIRE_HANDSHAKE_WATCH_H_

#include <exception>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <zmq.hpp>

#include "ps/wire/context_thread.h"
#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"
#include "ps/wire/zmq_transport.h"

namespace rowhouse {

class HandshakeWatch {
 public:
  // sockets[i] has yet to connect to servers[i]. Destroy the watch before them.
  HandshakeWatch(zmq::context_t& context, std::span<zmq::socket_t> sockets,
                 std::span<const Endpoint> servers, const std::optional<ClientKeys>& keys,
                 ServerRole role);

  // Throws InputError once a server is known to turn this client away.
  void ThrowIfRefused() const;

 private:
  struct Line {
    Endpoint server;
    Path key_file;
    zmq::socket_t events;
    // In a row, by a server that was found alive after each.
    int hang_ups = 0;
  };

  void AwaitEvents();
  // Null while there is none.
  std::exception_ptr FindRefusal(Line& line);
  std::exception_ptr ExplainHangUp(Line& line);
  std::exception_ptr Mismatch(const Line& line) const;

  zmq::context_t& context_;
  const ServerRole role_;
  // Empty for a client without keys.
  const Path key_folder_;
  std::vector<Line> lines_;
  mutable std::mutex mutex_;
  std::exception_ptr refusal_;
  std::optional<ContextThread> thread_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_HANDSHAKE_WATCH_H_
