#ifndef WORKER_STRATEGY_ASYNC_H_
#define WORKER_STRATEGY_ASYNC_H_

#include "worker/strategy/choice.h"

namespace rowhouse {

// Each batch's gradient is applied when it arrives, and within a pass nobody waits for another.
class Async : public Strategy {
 public:
  Async(Store& store, Team team, const StrategyChoice& /*choice*/) : Strategy(store), team_(team) {}

  // A local store has nothing to overlap, and its views do not outlast a push.
  Pace pace() const override {
    return {.overlap = store_.remote() ? 1U : 0, .counts_batches = true};
  }

  void Arrange(Exchange& step, bool had_batch) override {
    // Even an empty push would move the schedule on.
    if (!had_batch) step.pushes.clear();
    // It holds nobody up, but tells the servers how far this trainer has come.
    step.rendezvous = team_.Barrier();
    step.rendezvous->slack = UINT32_MAX;
  }

 private:
  Team team_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_ASYNC_H_
