// Transports that move large messages through shared memory, where both ends are processes of one
// user on one host. The inner transport still carries a note for each, in order, and all else.
//
// Whatever goes wrong, a message either travels whole over the inner transport or is lost, which
// clients and servers survive.

#ifndef PS_WIRE_SHARING_TRANSPORT_H_
#define PS_WIRE_SHARING_TRANSPORT_H_

#include <memory>

#include "ps/wire/transport.h"

namespace rowhouse {

// A client's side, for peers that count from 0.
std::unique_ptr<Transport> OfferSharedMemory(std::unique_ptr<Transport> inner, size_t servers);

// A server's side. It is needed even if it declines every offer. `inner` must outlive it.
std::unique_ptr<Transport> AnswerSharedMemory(Transport& inner, bool accepts);

}  // namespace rowhouse

#endif  // PS_WIRE_SHARING_TRANSPORT_H_
