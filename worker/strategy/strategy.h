// A strategy is a way in which trainers cooperate: what becomes of a batch's gradient, and how
// fresh the next batch's parameters are.
#ifndef WORKER_STRATEGY_STRATEGY_H_
#define WORKER_STRATEGY_STRATEGY_H_

#include <cstdint>
#include <memory>

#include "worker/store/store.h"

namespace rowhouse {

// One trainer's place among all.
struct Team {
  uint32_t size = 1;
  uint32_t member = 0;

  // Waits for all trainers.
  Meeting Barrier() const { return {.group = "trainers", .size = size, .member = member}; }
};

// All trainers take the same number of steps in a pass, with a batch or without.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // The first pull of a pass, which follows no step.
  virtual void StartPull(Exchange pull, Transfer& transfer) = 0;

  // Pushes a batch's gradients, which are empty if there was no batch, and pulls for a later one.
  virtual void StartStep(Exchange step, bool had_batch, Transfer& transfer) = 0;

  virtual Task Finish(Transfer& transfer) = 0;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_STRATEGY_H_
