// The training loop. There is only this one: for any model, store and strategy.
#ifndef WORKER_TRAINER_H_
#define WORKER_TRAINER_H_

#include <cstdint>
#include <span>

#include "models/model.h"
#include "worker/data/row_cache.h"
#include "worker/run_schedule.h"
#include "worker/strategy/choice.h"

namespace rowhouse {

enum class DataSplit : uint8_t {
  kShared,  // all trainers have the same rows, and take a pass's batches in turn
  kOwn,     // each trains on all of its own rows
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
};

// What goes on around the training: logs and saved models. Passes and batches count from 0.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void PassStarted(uint32_t pass) = 0;
  virtual void BatchDone(uint32_t pass, uint64_t batch, const Score& score) = 0;

  // `score` is that of all trainers. No trainer goes on, so the tables stay as they are, until the
  // task has finished on each.
  virtual Task PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) = 0;
};

// The references must outlive the task. If it fails, exchanges that borrow its memory may still be
// under way: end the store's session before that handles another reply.
Task Train(TrainerOptions options, const Model& model, const RowCache& rows, Store& store,
           Observer& observer);

}  // namespace rowhouse

#endif  // WORKER_TRAINER_H_
