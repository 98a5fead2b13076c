#ifndef WORKER_STRATEGY_SYNC_H_
#define WORKER_STRATEGY_SYNC_H_

#include "worker/strategy/choice.h"

namespace rowhouse {

// Each step waits for every trainer, and applies the mean gradient of those that had a batch.
class Sync final : public Strategy {
 public:
  Sync(Store& store, Team team, const StrategyChoice& /*choice*/) : Strategy(store), team_(team) {}

  void Arrange(Exchange& step, bool had_batch) override { step.rendezvous = team_.Mean(had_batch); }

 private:
  Team team_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_SYNC_H_
