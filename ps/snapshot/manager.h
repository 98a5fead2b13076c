#ifndef PS_SNAPSHOT_MANAGER_H_
#define PS_SNAPSHOT_MANAGER_H_

#include "ps/snapshot/command.h"
#include "ps/snapshot/snapshots.h"

namespace rowhouse {

// Carries out commands on one process's snapshots, and sees that they are all of one job.
class SnapshotManager {
 public:
  SnapshotManager(const SnapshotPlan& plan, ShardId shard, TableSet& tables)
      : plan_(plan), snapshots_(plan.storage, shard, tables) {}

  // Throws InputError, naming the setting, if the folder holds another job's snapshots. A server
  // without a job has no settings.
  void Adopt(const Settings& job);

  // Only when not busy.
  SnapshotList Execute(const SnapshotCommand& command);

  bool busy() const { return snapshots_.busy(); }
  // The tables must not be used meanwhile.
  bool restoring() const { return last_kind_ == SnapshotCommand::Kind::kRestore && busy(); }
  const SnapshotPlan& plan() const { return plan_; }
  // For checkpoints, which share its disk and its layers.
  Snapshots& snapshots() { return snapshots_; }
  const Path& folder() const { return plan_.storage.folder; }
  // These two throw as those of Snapshots do.
  bool Work() { return snapshots_.Work(); }
  void Finish() { snapshots_.Finish(); }

 private:
  const SnapshotPlan plan_;
  Snapshots snapshots_;
  Settings job_;
  SnapshotCommand::Kind last_kind_ = SnapshotCommand::Kind::kList;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_MANAGER_H_
