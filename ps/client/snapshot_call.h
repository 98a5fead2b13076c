#ifndef PS_CLIENT_SNAPSHOT_CALL_H_
#define PS_CLIENT_SNAPSHOT_CALL_H_

#include <vector>

#include "ps/client/call.h"
#include "ps/snapshot/command.h"

namespace rowhouse {

// Gives every shard the same snapshot command.
class SnapshotCall final : public Call {
 public:
  SnapshotCall(SnapshotCommand command, size_t shards)
      : command_(std::move(command)), lists_(shards) {}

  // Once the call is done, one for each shard.
  const std::vector<SnapshotList>& lists() const { return lists_; }

  Request Encode(uint32_t shard, size_t request, const RequestId& id) const override;
  void Deliver(uint32_t shard, size_t request, const wire::Answer& answer) override;

 private:
  SnapshotCommand command_;
  std::vector<SnapshotList> lists_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_SNAPSHOT_CALL_H_
