// Transports over TCP, by ZeroMQ.
#ifndef PS_WIRE_ZMQ_TRANSPORT_H_
#define PS_WIRE_ZMQ_TRANSPORT_H_

#include <memory>
#include <span>

#include "ps/wire/endpoint.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// A server's side, on a resolved endpoint. Throws InputError if it cannot listen there.
std::unique_ptr<Transport> Listen(const Endpoint& address);

// A client's side; peer i is servers[i]. It connects, and reconnects, in the background.
std::unique_ptr<Transport> Dial(std::span<const Endpoint> servers);

}  // namespace rowhouse

#endif  // PS_WIRE_ZMQ_TRANSPORT_H_
