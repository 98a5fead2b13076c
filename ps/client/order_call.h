#ifndef PS_CLIENT_ORDER_CALL_H_
#define PS_CLIENT_ORDER_CALL_H_

#include <vector>

#include "ps/client/call.h"
#include "ps/snapshot/order.h"

namespace rowhouse {

// Gives every shard the same snapshot order.
class OrderCall final : public Call {
 public:
  OrderCall(SnapshotOrder order, size_t shards) : order_(std::move(order)), shelves_(shards) {}

  // Once the call is done, one for each shard.
  const std::vector<Shelf>& shelves() const { return shelves_; }

  Request Encode(uint32_t shard, size_t request, const RequestId& id) const override;
  void Deliver(uint32_t shard, size_t request, const wire::Answer& answer) override;

 private:
  SnapshotOrder order_;
  std::vector<Shelf> shelves_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_ORDER_CALL_H_
