#ifndef WORKER_STRATEGY_SSP_H_
#define WORKER_STRATEGY_SSP_H_

#include <algorithm>

#include "worker/strategy/async.h"

namespace rowhouse {

// Stale synchronous parallel: async, except that step t is computed on parameters that hold every
// trainer's steps before t - staleness. So beside a trainer that has stopped after n steps, the
// others compute n + staleness + 1.
class Ssp final : public Async {
 public:
  Ssp(Store& store, Team team, const StrategyChoice& choice)
      : Async(store, team, choice), staleness_(choice.staleness) {}

  Pace pace() const override {
    Pace pace = Async::pace();
    pace.overlap = std::min(pace.overlap, staleness_);
    return pace;
  }

  void Arrange(Exchange& step, bool had_batch) override {
    Async::Arrange(step, had_batch);
    // A pull is `overlap` steps old when its batch is computed, which counts against the bound.
    step.rendezvous->slack = staleness_ - pace().overlap;
  }

 private:
  uint32_t staleness_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_SSP_H_
