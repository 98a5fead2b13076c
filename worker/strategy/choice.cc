#include "worker/strategy/choice.h"

#include "worker/strategy/async.h"
#include "worker/strategy/geo.h"
#include "worker/strategy/ssp.h"
#include "worker/strategy/sync.h"

namespace rowhouse {

std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team) {
  switch (choice.kind) {
    case StrategyKind::kSync:
      return std::make_unique<Sync>(store, team);
    case StrategyKind::kAsync:
      return std::make_unique<Async>(store, team);
    case StrategyKind::kSsp:
      return std::make_unique<Ssp>(store, team, choice.staleness);
    case StrategyKind::kGeo:
      return std::make_unique<Geo>(store, team, choice.local_steps);
  }
  __builtin_unreachable();
}

}  // namespace rowhouse
