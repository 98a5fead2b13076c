#ifndef WORKER_STRATEGY_GEO_H_
#define WORKER_STRATEGY_GEO_H_

#include <vector>

#include "worker/strategy/replica.h"
#include "worker/strategy/strategy.h"

namespace rowhouse {

// Each trainer optimises a replica for a round. Then the job's tables gain the mean of the
// differences, over the trainers that had a batch. The same exchange pulls just the rows that the
// next round will read, so none is ever older than its round.
class Geo final : public Strategy {
 public:
  Geo(Store& shared, Team team, uint32_t local_steps)
      : shared_(shared), team_(team), local_steps_(local_steps) {}

  Pace pace() const override { return {.round_steps = local_steps_}; }
  Store& store() override { return replica_; }
  LocalStore* own_tables() override { return &replica_.changed(); }

  Task Declare(std::span<const TableSpec> tables) override {
    const std::vector<TableSpec> stateless = Stateless(tables);
    co_await shared_.Declare(stateless);
    co_await replica_.Declare(tables);
  }

  Task TurnTo(const Round& next) override {
    Exchange exchange{.pushes = replica_.Differences()};
    exchange.rendezvous = team_.Mean(!exchange.pushes.empty());
    exchange.pulls = replica_.Plan(next);
    co_await shared_.Run(exchange, pulled_);
    replica_.Load(pulled_.views);
  }

 private:
  Store& shared_;
  Team team_;
  uint32_t local_steps_;
  Replica replica_;
  Transfer pulled_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_GEO_H_
