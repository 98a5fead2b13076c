#ifndef WORKER_STRATEGY_GEO_H_
#define WORKER_STRATEGY_GEO_H_

#include <vector>

#include "worker/strategy/choice.h"
#include "worker/strategy/replica.h"

namespace rowhouse {

// Each trainer optimises a replica for a round. Then the job's tables gain the mean of the
// differences, over the trainers that had a batch. The same exchange pulls just the rows that the
// next round will read, so none is ever older than its round.
class Geo final : public Strategy {
 public:
  Geo(Store& store, Team team, const StrategyChoice& choice)
      : Strategy(store), team_(team), local_steps_(choice.local_steps) {}

  Pace pace() const override { return {.round_steps = local_steps_}; }
  LocalStore* own_tables() override { return &replica_.changed(); }

  Task Declare(std::span<const TableSpec> tables) override {
    const std::vector<TableSpec> stateless = Stateless(tables);
    co_await store_.Declare(stateless);
    co_await replica_.Declare(tables);
  }

  Task TurnTo(const Round& next) override {
    Exchange exchange{.pushes = replica_.Differences()};
    exchange.rendezvous = team_.Mean(!exchange.pushes.empty());
    exchange.pulls = replica_.Plan(next);
    co_await store_.Run(exchange, pulled_);
    replica_.Load(pulled_.views);
  }

  void Start(Exchange step, Transfer& transfer) override {
    replica_.Run(std::move(step), transfer);
  }
  Task Finish(Transfer& /*transfer*/) override { co_return; }

 private:
  Team team_;
  uint32_t local_steps_;
  Replica replica_;
  Transfer pulled_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_GEO_H_
