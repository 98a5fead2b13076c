#ifndef WORKER_STRATEGY_SYNC_H_
#define WORKER_STRATEGY_SYNC_H_

#include "worker/strategy/strategy.h"

namespace rowhouse {

// Each step waits for every trainer, and applies the mean gradient of those that had a batch.
class Sync final : public Strategy {
 public:
  Sync(Store& store, Team team) : store_(store), team_(team) {}

  void StartPull(Exchange pull, Transfer& transfer) override {
    store_.Start(std::move(pull), transfer);
  }

  void StartStep(Exchange step, bool had_batch, Transfer& transfer) override {
    step.meeting = team_.Barrier();
    step.meeting->weight = had_batch ? 1 : 0;
    store_.Start(std::move(step), transfer);
  }

  Task Finish(Transfer& transfer) override { return store_.Finish(transfer); }

 private:
  Store& store_;
  Team team_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_SYNC_H_
