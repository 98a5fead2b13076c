#ifndef WORKER_STRATEGY_SYNC_H_
#define WORKER_STRATEGY_SYNC_H_

#include "worker/strategy/strategy.h"

namespace rowhouse {

// Each step waits for every trainer, and applies the mean gradient of those that had a batch.
class Sync final : public Strategy {
 public:
  Sync(Store& store, Team team) : store_(store), team_(team) {}

  Store& store() override { return store_; }
  void Arrange(Exchange& step, bool had_batch) override { step.rendezvous = team_.Mean(had_batch); }

 private:
  Store& store_;
  Team team_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_SYNC_H_
