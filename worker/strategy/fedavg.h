#ifndef WORKER_STRATEGY_FEDAVG_H_
#define WORKER_STRATEGY_FEDAVG_H_

#include <functional>
#include <vector>

#include "worker/strategy/replica.h"
#include "worker/strategy/strategy.h"

namespace rowhouse {

// A client's part in one round of federated averaging (McMahan et al., 2017), as one pass. It pulls
// the rows that its batches will read, optimises a replica with a fresh optimiser, and hands over
// how far that has moved, as a gradient for the servers' optimiser. So a client keeps nothing
// between rounds.
class FedAvg final : public Strategy {
 public:
  // The pushes last until the task has finished.
  using Delivery = std::function<Task(std::vector<Push> update)>;

  // `prox_mu` is FedProx's pull towards the round's first weights (Li et al., 2020).
  FedAvg(Store& store, float rate_factor, float prox_mu, Delivery deliver)
      : Strategy(store),
        prox_mu_(prox_mu),
        deliver_(std::move(deliver)),
        replica_([rate_factor](TableSpec& table) {
          table.initializer = {};  // every row is pulled before it is read
          if (!table.holds_statistics) table.optimizer.rate *= rate_factor;
        }) {}

  Task Declare(std::span<const TableSpec> tables) override { return replica_.Declare(tables); }

  Task TurnTo(const Round& next) override {
    if (next.first == next.end) {
      co_await deliver_(replica_.Differences(Action::kOptimize));
      co_return;
    }
    Exchange exchange{.pulls = replica_.Plan(next)};
    co_await store_.Run(exchange, pulled_);
    replica_.Load(pulled_.views);
  }

  void Arrange(Exchange& step, bool /*had_batch*/) override {
    if (prox_mu_ != 0) replica_.AddProximalTerm(step.pushes, prox_mu_);
  }

  void Start(Exchange step, Transfer& transfer) override {
    replica_.Run(std::move(step), transfer);
  }
  Task Finish(Transfer& /*transfer*/) override { co_return; }

 private:
  float prox_mu_;
  Delivery deliver_;
  Replica replica_;
  Transfer pulled_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_FEDAVG_H_
