#include "ps/client/scan_call.h"

#include "ps/base/fail.h"
#include "ps/plan/plan.h"
#include "ps/table/checks.h"
#include "ps/table/table_set.h"
#include "ps/wire/codec.h"

namespace rowhouse {

size_t ScanCall::Requests(uint32_t shard) const {
  return shard == ShardOfPartition(from_.partition, shards_) ? 1 : 0;
}

Call::Request ScanCall::Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const {
  Builder builder;
  const auto scan = wire::CreateScan(builder, IdOf(table_), from_.partition, from_.rank,
                                     RowShapeOf(table_, with_states_), with_states_);
  return {EncodeRequest(builder, id, scan)};
}

void ScanCall::Deliver(uint32_t shard, size_t /*request*/, const wire::Answer& answer) {
  if (flatbuffers::VectorLength(answer.pulled()) != 1) Fail("malformed reply: it is not a scan's");
  const std::span<const Key> keys = Elements(answer.keys());
  const std::span<const float> values = Elements(answer.pulled()->Get(0)->floats());
  CheckValueCount(table_, keys.size(), values.size());
  const std::span<const float> states = Elements(answer.pulled()->Get(0)->states());
  CheckStateCount(table_, with_states_ ? keys.size() : 0, states.size());
  states_.assign(states.begin(), states.end());
  keys_.assign(keys.begin(), keys.end());
  values_.assign(values.begin(), values.end());
  if (const wire::Scan* rest = answer.rest()) {
    rest_ = {rest->partition(), rest->rank()};
  } else if (shard + 1 < shards_) {
    rest_ = {FirstPartitionOf({shard + 1, shards_})};
  }
}

}  // namespace rowhouse
