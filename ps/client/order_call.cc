#include "ps/client/order_call.h"

#include "ps/base/fail.h"
#include "ps/wire/orders.h"

namespace rowhouse {

Call::Request OrderCall::Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const {
  Builder builder;
  return {EncodeRequest(builder, id, rowhouse::Encode(builder, order_))};
}

void OrderCall::Deliver(uint32_t shard, size_t /*request*/, const wire::Answer& answer) {
  if (answer.shelf() == nullptr) Fail("malformed reply: it lists no snapshots");
  shelves_[shard] = Decode(*answer.shelf());
}

}  // namespace rowhouse
