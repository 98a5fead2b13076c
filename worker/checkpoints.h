// A job's snapshots as its trainers see them.
//
// Trainer 0 coordinates. Its command to save comes in turn with its exchanges, so under sync every
// shard saves the same step without a barrier. A snapshot counts once every shard has it, and every
// trainer whose strategy has tables of its own; only then may older ones go. The label's state
// holds each trainer's Progress, so most trainers need no disk.
#ifndef WORKER_CHECKPOINTS_H_
#define WORKER_CHECKPOINTS_H_

#include <optional>
#include <string>
#include <vector>

#include "ps/base/interrupt.h"
#include "worker/options.h"
#include "worker/progress.h"

namespace rowhouse {

// For a durable store. From Resume or Rejoin on, SIGTERM asks for a snapshot and an end.
class Checkpoints {
 public:
  // `own_tables` may be null.
  Checkpoints(const TrainerOptions& options, JobStore& store, LocalStore* own_tables,
              Checkpointable& checkpointable);

  // With all other trainers: restores the newest snapshot that is whole everywhere and sets `own`
  // from it, or takes that of step 0. Throws InputError if there are snapshots and none is usable.
  Task Resume(Progress& own);
  // Alone, while the job goes on.
  Task Rejoin(const Progress& own);

  bool stop_requested() const { return termination_ && termination_->requested(); }
  // Payloads from a rendezvous, each a Progress or nothing.
  void Hear(std::span<const std::string> payloads);

  // Whether to call Save now. With own tables all trainers must ask, at the same steps, and all get
  // the same answer; without, only trainer 0 is ever told yes.
  Task Consider(Progress own, bool& due);

  // The job's tables must hold all steps up to `own`. If the job was asked to end, this throws.
  Task Save(const Progress& own);
  // For all trainers, once they have heard each other finish the last pass.
  Task SaveLast(const Progress& own);

 private:
  bool leads() const { return options_.team.member == 0; }
  bool StopAsked() const;
  Task ListEverywhere(std::vector<SnapshotList>& lists);
  std::string OwnerOf(size_t list, size_t lists) const;
  std::string FindStale(std::span<const SnapshotList> lists, uint64_t common_step) const;
  Task TryRestore(const SnapshotLabel& label, std::string& failure);
  Task StartAfresh(std::span<const SnapshotList> lists, std::string problem, const Progress& own);
  void ReadState(const SnapshotLabel& label);
  Task Adopt(uint64_t step, Progress& own);
  void Watch(std::span<const SnapshotList> lists, uint64_t last_step);
  Task Take(const Progress& own);
  Task SaveOwnTables(SnapshotLabel label);
  Task AwaitSave();
  Task Prune();
  std::string State(const Progress& own);

  const TrainerOptions& options_;
  JobStore& store_;
  LocalStore* own_tables_;
  Checkpointable& checkpointable_;
  std::optional<DeferTermination> termination_;
  std::vector<Progress> team_;

  // The rest is trainer 0's.
  SnapshotPace pace_;
  // The steps of the snapshots that count, newest first.
  std::vector<uint64_t> kept_;
  uint64_t last_step_ = 0;
  Time last_time_;
  // The latest snapshot has yet to be heard of from the shards; and why a trainer failed to save
  // it.
  bool save_pending_ = false;
  std::string own_failure_;
  // Of the latest snapshot that was settled; empty if it counts.
  std::string last_failure_;
};

}  // namespace rowhouse

#endif  // WORKER_CHECKPOINTS_H_
