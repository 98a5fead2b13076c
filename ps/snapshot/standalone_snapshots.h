#ifndef PS_SNAPSHOT_STANDALONE_SNAPSHOTS_H_
#define PS_SNAPSHOT_STANDALONE_SNAPSHOTS_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ps/log/change_log.h"
#include "ps/snapshot/coordinator.h"
#include "ps/snapshot/manager.h"

namespace rowhouse {

// The snapshots and the log of tables that belong to no job: a standalone server's, or an embedded
// client's. Their steps count the requests that changed a table.
class StandaloneSnapshots {
 public:
  // What it asks of the owner of the tables.
  struct Owner {
    ShardId shard{};
    // The changes, and the time, since the owner started.
    std::function<uint64_t()> changes;
    std::function<Duration()> age;
    // What a snapshot is to hold besides the tables. It commits the log first.
    std::function<std::string()> state = [] { return std::string(); };
  };

  StandaloneSnapshots(SnapshotManager& manager, ChangeLog& log, Owner owner)
      : manager_(manager), log_(log), owner_(std::move(owner)) {}

  // Call it first. Restores the newest usable snapshot, if there is any, and returns its label.
  // Throws InputError if all are damaged, and Error if one cannot be restored for another cause.
  std::optional<SnapshotLabel> Restore();
  // Call it next, as ChangeLog::Recover. Returns whether there was anything to replay.
  bool Replay(LogFolder folder,
              const std::function<void(std::string_view sessions)>& take_sessions);
  // The log lies in the folder of the snapshots.
  LogFolder log_folder() const;

  // These three only when the manager is not busy. The last takes note of how a save went.
  void SaveIfDue();
  void StartSave(uint64_t step);
  void EndSave();

  // Saves, and waits for that. Throws UncleanStop if it fails, unless the log has all. Returns its
  // step.
  uint64_t SaveLast();

  // Empty if the last save that has ended succeeded.
  const std::string& last_failure() const { return coordinator_->last_failure(); }
  uint64_t step() const { return restored_step_ + owner_.changes(); }
  SnapshotManager& manager() const { return manager_; }

 private:
  std::string AwaitEnd();
  bool IsAllInLog() const;
  void RefuseLogOfLoneServer() const;

  SnapshotManager& manager_;
  ChangeLog& log_;
  const Owner owner_;
  std::unique_ptr<SnapshotCoordinator> coordinator_;
  uint64_t restored_step_ = 0;
  LogPosition restored_position_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_STANDALONE_SNAPSHOTS_H_
