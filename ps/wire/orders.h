// Snapshot orders and shelves in messages.
#ifndef PS_WIRE_ORDERS_H_
#define PS_WIRE_ORDERS_H_

#include "ps/snapshot/order.h"
#include "ps/wire/codec.h"

namespace rowhouse {

Offset<wire::Order> Encode(Builder& builder, const SnapshotOrder& order);
SnapshotOrder Decode(const wire::Order& order);

Offset<wire::Shelf> Encode(Builder& builder, const Shelf& shelf);
Shelf Decode(const wire::Shelf& shelf);

}  // namespace rowhouse

#endif  // PS_WIRE_ORDERS_H_
