#ifndef WORKER_STRATEGY_GOSSIP_H_
#define WORKER_STRATEGY_GOSSIP_H_

#include <span>
#include <vector>

#include "worker/strategy/choice.h"

namespace rowhouse {

// Each trainer takes a round of momentum steps on a model of its own. Then one or two of them, in
// turn, pass theirs through the job's tables, and the others mix it in. At the end of a pass the
// job's tables are given the mean of all, which no trainer takes back. docs/clusters.md has the
// equations.
//
// For dense models.
class Gossip final : public Strategy {
 public:
  Gossip(Store& store, Team team, const StrategyChoice& choice)
      : Strategy(store), team_(team), choice_(choice) {}

  Pace pace() const override { return {.round_steps = choice_.local_steps}; }
  LocalStore* own_tables() override { return &own_; }
  Store* own_weights() override { return &own_; }
  Task Declare(std::span<const TableSpec> tables) override;
  Task TurnTo(const Round& next) override;
  // Applies the gradients to the trainer's own model.
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& transfer) override { return own_.Finish(transfer); }

 private:
  bool takes_full_mean() const;
  bool sends() const;
  std::vector<TableView> ViewsOf(std::span<const TableSpec> tables);
  // Sets the job's tables to the mean of what is sent, and if `listens` pulls that into `heard_`.
  Task Pass(std::span<const TableSpec> tables, std::vector<TableView> sent, bool listens);
  void MixIn(float share, std::span<const TableSpec> tables);
  Task Mix();
  Task MixCorrectedMomentum();

  const Team team_;
  const StrategyChoice choice_;
  LocalStore own_;
  std::span<const TableSpec> tables_;
  std::vector<TableSpec> weights_;
  std::vector<TableSpec> velocities_;
  // Only with an alpha: b, and the sender's latest gradient of this round.
  std::vector<TableSpec> corrections_;
  std::vector<Floats> gradients_;
  // The round whose steps are under way.
  std::optional<uint64_t> round_;
  Transfer heard_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_GOSSIP_H_
