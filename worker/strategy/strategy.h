// A strategy is a way in which trainers cooperate: what becomes of a batch's gradient, and how
// fresh the next batch's parameters are.
//
// A pass is cut into rounds, and a round into steps. All trainers take the same steps, with a batch
// or without. When a round ends, its steps' exchanges are over.
#ifndef WORKER_STRATEGY_STRATEGY_H_
#define WORKER_STRATEGY_STRATEGY_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "worker/store/local_store.h"

namespace rowhouse {

// One trainer's place among all.
struct Team {
  uint32_t size = 1;
  uint32_t member = 0;

  // Waits for all trainers.
  Rendezvous Barrier() const { return {.group = "trainers", .size = size, .member = member}; }

  // The same, in a group apart from that of the steps.
  Rendezvous ControlGroup() const { return {.group = "control", .size = size, .member = member}; }

  // Waits for all trainers, and applies the mean of the pushes of those that take part.
  Rendezvous Mean(bool takes_part) const {
    Rendezvous rendezvous = Barrier();
    rendezvous.weight = takes_part ? 1 : 0;
    return rendezvous;
  }
};

// How the training loop runs for a strategy.
struct Pace {
  // The steps of a round, unless the pass ends first.
  uint64_t round_steps = UINT64_MAX;
  // The batches that are computed between a step's push and the batch that its pull is for.
  uint32_t overlap = 0;
  // Whether the optimiser counts each trainer's batches, rather than the team's steps.
  bool counts_batches = false;
};

// The steps [first, end) of a pass.
struct Round {
  uint64_t first = 0;
  uint64_t end = 0;
  // Among all the run's rounds that have steps, from 0.
  uint64_t number = 0;
  // Looks ahead to what a step will pull: each table in order, or nothing if it has no batch. The
  // keys last until the next call.
  std::function<std::vector<Pull>(uint64_t step)> pulls_of;
};

// The loop exchanges only through its strategy. By default that is with the job's tables.
//
// A step's exchange has one push for each table or none, and likewise its pulls, both in the order
// in which the tables were declared.
class Strategy {
 public:
  // `store` has the job's tables, and must outlive the strategy.
  explicit Strategy(Store& store) : store_(store) {}
  virtual ~Strategy() = default;

  virtual Pace pace() const { return {}; }

  // What the strategy keeps in the trainer, if anything. It is saved with each snapshot, between
  // two rounds, and restored before Declare.
  virtual LocalStore* own_tables() { return nullptr; }

  // Where the trainer keeps weights that the job's tables never replace, if it has such.
  virtual Store* own_weights() { return nullptr; }

  // The specs outlive the strategy.
  virtual Task Declare(std::span<const TableSpec> tables) { return store_.Declare(tables); }

  // Ends the last round, if any, and begins the next. A pass ends with a round of no steps, by
  // which the job's tables hold all that was learnt.
  virtual Task TurnTo(const Round& /*next*/) { co_return; }

  // Says how a step's gradients are to be applied. The exchange comes with a push for each table,
  // which is empty if there was no batch, and with the pulls for a later step.
  virtual void Arrange(Exchange& /*step*/, bool /*had_batch*/) {}

  // Carries out a step's exchange, as a store would.
  virtual void Start(Exchange step, Transfer& transfer) { store_.Start(std::move(step), transfer); }
  virtual Task Finish(Transfer& transfer) { return store_.Finish(transfer); }

 protected:
  Store& store_;
};

// The same tables for a store that only adds or assigns, and so needs no optimiser state.
inline std::vector<TableSpec> Stateless(std::span<const TableSpec> tables) {
  std::vector<TableSpec> stateless(tables.begin(), tables.end());
  for (TableSpec& table : stateless) table.optimizer = {};
  return stateless;
}

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_STRATEGY_H_
