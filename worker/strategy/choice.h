// The list of strategies.
#ifndef WORKER_STRATEGY_CHOICE_H_
#define WORKER_STRATEGY_CHOICE_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "worker/strategy/strategy.h"

namespace rowhouse {

enum class StrategyKind : uint8_t { kSync, kAsync, kSsp, kGeo };

// In the order of the kinds.
inline std::vector<std::string_view> StrategyNames() { return {"sync", "async", "ssp", "geo"}; }

struct StrategyChoice {
  StrategyKind kind = StrategyKind::kSync;
  // For ssp.
  uint32_t staleness = 0;
  // For geo; at least 1.
  uint32_t local_steps = 1;

  // Whether a restarted trainer takes its place while the others go on, rather than all going back
  // to a snapshot. The strategies that promise equal bytes cannot allow that.
  bool rejoins() const { return kind == StrategyKind::kAsync || kind == StrategyKind::kSsp; }
};

// `store` has the job's tables, and must outlive the strategy.
std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team);

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_CHOICE_H_
