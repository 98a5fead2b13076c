#ifndef WORKER_STRATEGY_ASYNC_H_
#define WORKER_STRATEGY_ASYNC_H_

#include "worker/strategy/strategy.h"

namespace rowhouse {

// Each batch's gradient is applied when it arrives, and within a pass nobody waits for another.
class Async : public Strategy {
 public:
  explicit Async(Store& store) : store_(store) {}

  Pace pace() const override { return {.overlap = 1, .counts_batches = true}; }
  Store& store() override { return store_; }

  void Arrange(Exchange& step, bool had_batch) override {
    // Even an empty push would move the schedule on.
    if (!had_batch) step.pushes.clear();
  }

 private:
  Store& store_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_ASYNC_H_
