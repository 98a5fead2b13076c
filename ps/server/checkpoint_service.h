// A standalone server's part in taking and restoring checkpoints.
//
// A call reaches the servers at different times, and perhaps in pieces. To find a point at which
// none is half done, the checkpoint's client first has every server hold the calls that it has not
// begun. It then tells all of them the latest call of each client that any has begun, and they
// catch up to that. A call that is begun anywhere has been made, so it needs only to arrive.

#ifndef PS_SERVER_CHECKPOINT_SERVICE_H_
#define PS_SERVER_CHECKPOINT_SERVICE_H_

#include <optional>
#include <vector>

#include "ps/server/executor.h"
#include "ps/snapshot/checkpoint_manager.h"

namespace rowhouse {

class CheckpointService {
 public:
  CheckpointService(StandaloneSnapshots& snapshots, ShardId shard, Executor& executor,
                    const KnownClients& clients);

  // As those of RequestRules.
  bool Defers(const KnownClient& client, const wire::Request& request) const;
  std::optional<CheckpointReply> Run(const KnownClient& client, const CheckpointCommand& command);

  // Takes a snapshot if one is due, and ends a hold that has lasted too long. Once in a tick it
  // returns the clients for whose calls a hold waits, as they may be dead.
  std::vector<uint64_t> Poll(Duration now);

  // The client whose checkpoint is under way.
  std::optional<uint64_t> holder() const { return holder_; }
  void Release();

 private:
  CheckpointReply Hold();
  std::optional<CheckpointReply> CatchUp(const CallNumbers& calls);
  std::vector<uint64_t> Behind() const;

  CheckpointManager manager_;
  const KnownClients& clients_;
  std::optional<uint64_t> holder_;
  // During a hold, each client's last call that may change tables.
  std::optional<CallNumbers> limits_;
  Duration now_{};
  Duration hold_ends_{};
  // The hold has been ended by the save that is under way, and not by time.
  bool saving_ = false;
};

}  // namespace rowhouse

#endif  // PS_SERVER_CHECKPOINT_SERVICE_H_
