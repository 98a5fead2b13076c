// Transports over TCP, by ZeroMQ. With keys, CURVE encrypts all traffic and proves who both ends
// are.
#ifndef PS_WIRE_ZMQ_TRANSPORT_H_
#define PS_WIRE_ZMQ_TRANSPORT_H_

#include <memory>
#include <optional>
#include <span>

#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// A server's side, on a resolved endpoint. Throws InputError if it cannot listen there.
std::unique_ptr<Transport> Listen(const Endpoint& address,
                                  const std::optional<ServerKeys>& keys = {});

// The words for the other side in the error of a refused handshake. Both are literals.
struct ServerRole {
  const char* name = "server";
  // The setting that gives this client its keys.
  const char* key_setting = "$key_dir";
};

// A client's side; peer i is servers[i]. It connects in the background, and again whenever a
// connection closes or has been silent for half the `timeout`.
// Once a server has turned it away for its keys, or its lack of them, a Receive that has no message
// throws an InputError that says why.
std::unique_ptr<Transport> Dial(std::span<const Endpoint> servers,
                                const std::optional<ClientKeys>& keys = {},
                                Duration timeout = std::chrono::seconds(60), ServerRole role = {});

// The same for a client that never listens, at less cost.
std::unique_ptr<Outbox> DialOneWay(std::span<const Endpoint> servers,
                                   const std::optional<ClientKeys>& keys, Duration timeout);

}  // namespace rowhouse

#endif  // PS_WIRE_ZMQ_TRANSPORT_H_
