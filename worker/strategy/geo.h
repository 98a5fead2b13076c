#ifndef WORKER_STRATEGY_GEO_H_
#define WORKER_STRATEGY_GEO_H_

#include <vector>

#include "ps/table/key_set.h"
#include "worker/store/local_store.h"
#include "worker/strategy/strategy.h"

namespace rowhouse {

// Each trainer optimises a replica for a round. Then the job's tables gain the mean of the
// differences, over the trainers that had a batch.
//
// A round begins by pulling just the rows that its batches will read, so none is ever older than
// the round. From one round to the next, only the replica's optimiser state and step matter.
class Geo final : public Strategy {
 public:
  Geo(Store& shared, Team team, uint32_t local_steps)
      : shared_(shared), team_(team), local_steps_(local_steps) {}

  Pace pace() const override { return {.round_steps = local_steps_}; }
  Store& store() override { return replica_; }
  Task Declare(std::span<const TableSpec> tables) override;
  Task BeginRound(const Round& round) override;
  Task EndRound() override;

 private:
  // The round's work on one table.
  class Tracker {
   public:
    explicit Tracker(const TableSpec& table) : table_(&table) {}

    void Clear() { read_.Reset(room_); }
    void WillRead(std::span<const Key> keys);
    Pull pull() const { return {table_, read_.keys()}; }

    // Both views are of pull(). The push lasts until the next call.
    Push Difference(const TableView& before, const TableView& after);

   private:
    const TableSpec* table_;
    KeySet read_;
    size_t room_ = 0;
    std::vector<Key> changed_;
    Floats differences_;
  };

  // Of all that the round reads.
  Exchange Pulls() const;

  Store& shared_;
  Team team_;
  uint32_t local_steps_;
  LocalStore replica_;
  std::vector<Tracker> trackers_;
  bool has_batch_ = false;
  // The rows as the round found them, and as it left them.
  Transfer before_;
  Transfer after_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_GEO_H_
