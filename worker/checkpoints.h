// A job's snapshots as its trainers see them.
//
// Trainer 0 coordinates. Its command to save comes in turn with its exchanges, so under sync every
// shard saves the same step without a barrier. The label's state holds each trainer's Progress, so
// a trainer needs a disk only if its strategy has tables of its own.
#ifndef WORKER_CHECKPOINTS_H_
#define WORKER_CHECKPOINTS_H_

#include <optional>
#include <string>
#include <vector>

#include "ps/base/interrupt.h"
#include "ps/snapshot/coordinator.h"
#include "worker/options.h"
#include "worker/progress.h"

namespace rowhouse {

// For a durable store. From Resume or Rejoin on, SIGTERM asks for a snapshot and an end.
class Checkpoints {
 public:
  // `own_tables` and `history` may be null. The history is of rounds if the job is federated.
  Checkpoints(const TrainerOptions& options, JobStore& store, LocalStore* own_tables,
              std::vector<EpochRecord>* history);

  // With all other trainers: restores the newest snapshot that is whole everywhere and sets `own`
  // from it, or takes that of step 0. Throws InputError if there are snapshots and none is usable.
  Task Resume(Progress& own);
  // Alone, while the job goes on.
  Task Rejoin();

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
  Duration Now() const { return options_.recovery.clock->Now().time_since_epoch(); }
  Task Share(std::string own, std::vector<std::string>& all);
  Task Barrier();
  Task ListEverywhere();
  Task TryRestore(uint64_t step, std::string& damage);
  Task StartAfresh(const Progress& own);
  void ReadState(const SnapshotLabel& label);
  Task Adopt(uint64_t step, Progress& own);
  Task Take(const Progress& own);
  Task SaveOwnTables(uint64_t step, const SnapshotCommand* save);
  Task AwaitSave();
  std::string State(const Progress& own) const;

  const TrainerOptions& options_;
  JobStore& store_;
  LocalStore* own_tables_;
  std::vector<EpochRecord>* history_;
  std::optional<DeferTermination> termination_;
  std::vector<Progress> team_;
  // All trainers choose the same snapshot with theirs. After that only trainer 0's is used.
  std::unique_ptr<SnapshotCoordinator> coordinator_;
  // Why a trainer failed to save its part of the latest snapshot.
  std::string own_failure_;
};

}  // namespace rowhouse

#endif  // WORKER_CHECKPOINTS_H_
