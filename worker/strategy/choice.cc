#include "worker/strategy/choice.h"

#include "worker/strategy/async.h"
#include "worker/strategy/geo.h"
#include "worker/strategy/gossip.h"
#include "worker/strategy/hierarchical.h"
#include "worker/strategy/ssp.h"
#include "worker/strategy/sync.h"

namespace rowhouse {

std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team) {
  switch (choice.kind) {
    case StrategyKind::kSync:
      if (choice.push_fraction > 0) return std::make_unique<Hierarchical>(store, team, choice);
      return std::make_unique<Sync>(store, team);
    case StrategyKind::kAsync:
      return std::make_unique<Async>(store, team);
    case StrategyKind::kSsp:
      return std::make_unique<Ssp>(store, team, choice.staleness);
    // Adding the mean of the differences from a common model is taking the mean of the models.
    case StrategyKind::kGeo:
    case StrategyKind::kLocalSgd:
      return std::make_unique<Geo>(store, team, choice.local_steps);
    case StrategyKind::kHierarchical:
      return std::make_unique<Hierarchical>(store, team, choice);
    case StrategyKind::kGossip:
      return std::make_unique<Gossip>(store, team, choice);
  }
  __builtin_unreachable();
}

}  // namespace rowhouse
