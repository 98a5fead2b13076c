#ifndef PS_SNAPSHOT_KEEPER_H_
#define PS_SNAPSHOT_KEEPER_H_

#include "ps/snapshot/order.h"
#include "ps/snapshot/snapshots.h"

namespace rowhouse {

// Carries out orders on one process's snapshots, and sees that they are all of one job.
class Keeper {
 public:
  Keeper(const SnapshotPlan& plan, ShardId shard, TableSet& tables)
      : plan_(plan), snapshots_(plan.storage, shard, tables) {}

  // Throws InputError, naming the setting, if the folder holds another job's snapshots. A server
  // without a job has no settings.
  void Adopt(const Settings& job);

  // Only when not busy.
  Shelf CarryOut(const SnapshotOrder& order);

  bool busy() const { return snapshots_.busy(); }
  // The tables must not be used meanwhile.
  bool restoring() const { return last_kind_ == SnapshotOrder::Kind::kRestore && busy(); }
  const Path& folder() const { return plan_.storage.folder; }
  // These two throw as those of Snapshots do.
  bool Work() { return snapshots_.Work(); }
  void Finish() { snapshots_.Finish(); }

 private:
  const SnapshotPlan plan_;
  Snapshots snapshots_;
  Settings job_;
  SnapshotOrder::Kind last_kind_ = SnapshotOrder::Kind::kList;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_KEEPER_H_
