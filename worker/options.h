// What the training loop is told, and whom it tells.
#ifndef WORKER_OPTIONS_H_
#define WORKER_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "models/family.h"
#include "models/model.h"
#include "ps/base/random.h"
#include "worker/epoch_record.h"
#include "worker/run_schedule.h"
#include "worker/strategy/choice.h"

namespace rowhouse {

enum class DataSplit : uint8_t {
  kShared,  // all trainers have the same rows, and take a pass's batches in turn
  kOwn,     // each trains on all of its own rows
};

struct RecoveryOptions {
  // The folder is for what a strategy keeps in this trainer. Trainer 0's pace is the job's.
  SnapshotPlan snapshots{};
  // What tells this job's snapshots from another's.
  Settings job{};
  // This process has trained before the job rolled back, so it will not start afresh.
  bool has_trained = false;
  const Clock* clock = &SystemClock();
  // Gives each snapshot its id.
  std::function<uint64_t()> unique_number = UniqueNumber;
  // For trainer 0 or a scheduler: what a snapshot is to say of the origin of its weights; and the
  // check of that on a resume, which throws to refuse it. In snapshot format 1 it is empty.
  std::function<std::string()> provenance = [] { return std::string(); };
  std::function<Task(std::string saved, uint64_t step)> check_provenance{};
};

struct TrainerOptions {
  Team team{};
  DataSplit split = DataSplit::kShared;
  uint32_t passes = 1;
  uint32_t batch_size = 1;
  uint64_t seed = 0;
  StrategyChoice strategy{};
  // Replaces the schedule of every table.
  RunSchedule schedule{};
  RecoveryOptions recovery{};
  // If set, on all trainers alike: the values from which a fresh run starts.
  std::function<std::vector<TableValues>()> first_weights{};
};

// What goes on around the training: logs and saved models. Passes and batches count from 0.
class Observer {
 public:
  virtual ~Observer() = default;

  // The passes so far, which snapshots hold and a resume replaces. Null if it keeps none.
  virtual std::vector<EpochRecord>* history() { return nullptr; }

  virtual void PassStarted(uint32_t pass) = 0;
  virtual void BatchDone(uint32_t pass, uint64_t batch, const Score& score) = 0;

  // Of all trainers, since they last joined the job. PassDone follows.
  virtual void TrafficCounted(uint32_t /*pass*/, const Traffic& /*traffic*/) {}

  // `score` is that of all trainers. No trainer goes on, so the tables stay as they are, until the
  // task has finished on each.
  virtual Task PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) = 0;

  // Asked after each pass; no ends the run early. All trainers must answer alike.
  virtual bool WantsMore() const { return true; }

  // After the last pass, and before any trainer returns.
  virtual void RunDone() {}
};

}  // namespace rowhouse

#endif  // WORKER_OPTIONS_H_
