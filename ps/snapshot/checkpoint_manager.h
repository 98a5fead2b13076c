#ifndef PS_SNAPSHOT_CHECKPOINT_MANAGER_H_
#define PS_SNAPSHOT_CHECKPOINT_MANAGER_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ps/snapshot/checkpoint_folder.h"
#include "ps/snapshot/standalone_snapshots.h"

namespace rowhouse {

// Carries out checkpoint commands on one process's tables, one at a time and in the background.
// Holding the clients' calls, and keeping other reservations waiting, are its owner's business.
class CheckpointManager {
 public:
  // `swapped` is called when a restore has replaced the tables, while the old ones still exist.
  CheckpointManager(StandaloneSnapshots& snapshots, ShardId shard, TableSet& tables,
                    std::function<void()> swapped);

  // Returns nothing while the snapshots are busy, with this command or an earlier one. Let them
  // work, and call it again with the same command, or with kRelease. Throws if the command fails.
  std::optional<CheckpointReply> Run(const CheckpointCommand& command);

  // Call it often. Takes a snapshot if one is due, unless a checkpoint is under way.
  void Poll();

 private:
  // What a task in the background works on. It is shared, as a reservation may end before the task.
  struct Scratch {
    CheckpointReply reply;
    std::string attachment;
    size_t fetched = 0;
    FileSystem::Lock lock;
    // Only once they are whole.
    std::unique_ptr<TableSet> loaded;
  };

  std::vector<std::string> FindAbandoned();
  void LockFolder();
  void Start(const CheckpointCommand& command);
  void StartLoad(const CheckpointCommand& command);
  void Swap();
  CheckpointReply Finish(const CheckpointCommand& command);

  StandaloneSnapshots& standalone_;
  Snapshots& snapshots_;
  TableSet& tables_;
  const CheckpointFolder folder_;
  const bool keeps_records_;
  const std::function<void()> swapped_;
  // Null without a reservation.
  std::shared_ptr<Scratch> scratch_;
  bool started_ = false;
  bool has_task_ = false;
};

// What to throw at a checkpoint command where there are no snapshots.
[[noreturn]] void FailWithoutSnapshots();

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_CHECKPOINT_MANAGER_H_
