// The list of strategies.
#ifndef WORKER_STRATEGY_CHOICE_H_
#define WORKER_STRATEGY_CHOICE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "worker/strategy/strategy.h"

namespace rowhouse {

enum class StrategyKind : uint8_t { kSync, kAsync, kSsp, kGeo, kLocalSgd, kHierarchical, kGossip };

// In the order of the kinds.
inline std::vector<std::string_view> StrategyNames() {
  return {"sync", "async", "ssp", "geo", "local_sgd", "hierarchical", "gossip"};
}

enum class GossipMix : uint8_t { kPair, kSender };

struct StrategyChoice {
  StrategyKind kind = StrategyKind::kSync;
  // For ssp.
  uint32_t staleness = 0;
  // For geo, local SGD and gossip; at least 1.
  uint32_t local_steps = 1;
  // For sync and hierarchical: the share of each gradient that is sent, or 0 for no sparsification.
  double push_fraction = 0;
  // For hierarchical. It divides the team.
  uint32_t clusters = 1;
  // Between means of all: the steps of hierarchical, or the rounds of gossip, where 0 is never.
  uint32_t global_every = 1;
  GossipMix gossip_mix = GossipMix::kPair;
  bool mix_momentum = false;
  // For the sender mix, a corrected momentum instead.
  std::optional<float> gossip_alpha{};

  // Whether each whole gradient goes straight to the job's tables.
  bool is_direct() const { return kind <= StrategyKind::kSsp && push_fraction == 0; }

  // Whether a restarted trainer takes its place while the others go on, rather than all going back
  // to a snapshot. The strategies that promise equal bytes cannot allow that.
  bool rejoins() const { return kind == StrategyKind::kAsync || kind == StrategyKind::kSsp; }
};

// `store` has the job's tables, and must outlive the strategy.
std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team);

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_CHOICE_H_
