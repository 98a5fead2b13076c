#ifndef WORKER_STRATEGY_HIERARCHICAL_H_
#define WORKER_STRATEGY_HIERARCHICAL_H_

#include <optional>
#include <vector>

#include "worker/strategy/choice.h"
#include "worker/strategy/sparsifier.h"

namespace rowhouse {

// Clusters of neighbouring trainers, each of which takes sync steps on a model of its own, on a
// server of its own. After each round a cluster's first trainer carries that model to the job's
// tables, and brings back the mean of those that had a batch. A single cluster works on the job's
// tables themselves.
//
// For dense models.
class Hierarchical final : public Strategy {
 public:
  Hierarchical(Store& store, Team team, const StrategyChoice& choice);

  Pace pace() const override { return {.round_steps = round_steps_}; }
  LocalStore* own_tables() override { return &state_; }
  Task Declare(std::span<const TableSpec> tables) override;
  Task TurnTo(const Round& next) override;
  void Arrange(Exchange& step, bool had_batch) override;
  // Sends the exchange on to the cluster's tables.
  void Start(Exchange exchange, Transfer& transfer) override;

 private:
  Rendezvous ClusterRendezvous() const;
  Exchange AtTheCluster() const;
  Task MeetTheCluster(const char* payload, Transfer& transfer);
  Task Carry(bool takes_mean, bool has_trained);

  const uint32_t round_steps_;
  // This trainer's cluster among all, and its place in that.
  const Team clusters_;
  const Team cluster_;
  LocalStore state_;
  std::optional<Sparsifier> sparsifier_;
  std::span<const TableSpec> tables_;
  std::vector<TableSpec> cluster_tables_;
  bool started_ = false;
  bool in_round_ = false;
  bool had_batch_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_HIERARCHICAL_H_
