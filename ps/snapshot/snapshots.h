// One process's snapshots of its tables. docs/snapshot-format.md describes what is on the disk.
//
// Goals: the tables stay in use during a save, which holds them as they were at its start; a
// restore gives the same bits; no crash, full disk or damaged file passes for a whole snapshot.
// Non-goals: agreement between shards, and when to save or delete, which are the caller's.
#ifndef PS_SNAPSHOT_SNAPSHOTS_H_
#define PS_SNAPSHOT_SNAPSHOTS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ps/plan/plan.h"
#include "ps/snapshot/label.h"
#include "ps/snapshot/options.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// For the thread that uses the tables, which must outlive it. Destroying it abandons a save.
class Snapshots {
 public:
  // Makes and locks the folder. Throws InputError, and leaves the folder alone, if it is in use, is
  // of another shard or a newer format, or holds other things under the names of snapshots.
  Snapshots(const SnapshotOptions& options, ShardId shard, TableSet& tables);
  ~Snapshots();

  // The whole snapshots, newest first, without their state and appendix.
  const std::vector<SnapshotLabel>& labels() const;
  // One of those in full, from the disk.
  SnapshotLabel ReadLabel(uint64_t step) const;
  // A line for each snapshot that is known to be damaged. Those have no label.
  const std::vector<std::string>& damage() const;

  // Saves the tables exactly as they are now, in the place of any snapshot of the same step. Only
  // when not busy.
  void StartSave(SnapshotLabel label);
  // Replaces all tables by the snapshot's, so references to tables end here. Only when not busy.
  // The tables must not be used until it ends.
  void StartRestore(uint64_t step);

  // For checkpoints, and only when not busy. The first saves into a new folder of the caller's, and
  // shares the snapshots' layers. The second runs a task on the thread that waits for the disk.
  void StartExport(SnapshotLabel label, const Path& folder);
  void StartTask(std::function<void()> task);
  // Once either has ended, throws what it failed with.
  void ThrowIfTaskFailed();

  bool busy() const;
  // Does a few milliseconds of the save or restore. Returns false if there was nothing to do but
  // wait for the disk. A restore that fails for any cause but damage throws, and leaves no tables:
  // the caller must stop, since going on from an older snapshot would lose this one.
  bool Work();
  // Works until not busy.
  void Finish();

  // Why the last save failed, or the damage that the last restore met, once. A failed save leaves
  // the other snapshots intact. A failed restore leaves no tables, and deletes nothing.
  std::optional<std::string> TakeFailure();

  // Deletes every other snapshot, damaged ones too, in the background. Only when not busy.
  void Keep(std::span<const uint64_t> steps);
  // Renames the other whole ones, so that they no longer count. Throws Error if that fails.
  void SetAsideAllBut(std::span<const uint64_t> steps);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_SNAPSHOTS_H_
