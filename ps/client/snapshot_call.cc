#include "ps/client/snapshot_call.h"

#include "ps/base/fail.h"
#include "ps/wire/snapshot_codec.h"

namespace rowhouse {

Call::Request SnapshotCall::Encode(uint32_t /*shard*/, size_t /*request*/,
                                   const RequestId& id) const {
  Builder builder;
  return {EncodeRequest(builder, id, rowhouse::Encode(builder, command_))};
}

void SnapshotCall::Deliver(uint32_t shard, size_t /*request*/, const wire::Answer& answer) {
  if (answer.list() == nullptr) Fail("malformed reply: it lists no snapshots");
  lists_[shard] = Decode(*answer.list());
}

}  // namespace rowhouse
