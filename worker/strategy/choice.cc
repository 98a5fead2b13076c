#include "worker/strategy/choice.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>

#include "worker/strategy/async.h"
#include "worker/strategy/geo.h"
#include "worker/strategy/gossip.h"
#include "worker/strategy/hierarchical.h"
#include "worker/strategy/ssp.h"
#include "worker/strategy/sync.h"

namespace rowhouse {
namespace {

template <typename Kind>
std::unique_ptr<Strategy> Make(Store& store, Team team, const StrategyChoice& choice) {
  return std::make_unique<Kind>(store, team, choice);
}

constexpr auto kStrategies = std::to_array<StrategyInfo>({
    {.name = "sync", .make = Make<Sync>},
    {.name = "async", .make = Make<Async>, .rejoins = true},
    {.name = "ssp", .make = Make<Ssp>, .settings = "staleness", .rejoins = true},
    {.name = "geo", .make = Make<Geo>, .settings = "local_steps", .keeps_tables = true},
    {.name = "fedavg", .make = nullptr, .settings = "local_steps", .federated = true},
    // Adding the mean of the differences from a common model is taking the mean of the models.
    {.name = "local_sgd", .make = Make<Geo>, .settings = "local_steps", .keeps_tables = true},
    {.name = "hierarchical",
     .make = Make<Hierarchical>,
     .settings = "push_fraction clusters global_every",
     .keeps_tables = true,
     .dense_only = true},
    {.name = "gossip",
     .make = Make<Gossip>,
     .settings = "local_steps global_every gossip_mix mix_momentum gossip_alpha",
     .keeps_tables = true,
     .dense_only = true},
});

}  // namespace

std::vector<std::string_view> StrategyNames() {
  std::vector<std::string_view> names(kStrategies.size());
  std::ranges::transform(kStrategies, names.begin(), &StrategyInfo::name);
  return names;
}

const StrategyInfo& StrategyChoice::info() const {
  const auto* found = std::ranges::find(kStrategies, name, &StrategyInfo::name);
  CHECK(found != kStrategies.end()) << name;
  return *found;
}

std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team) {
  // Sparsified sync is a hierarchy of one cluster.
  if (choice.push_fraction > 0) return Make<Hierarchical>(store, team, choice);
  CHECK(!choice.info().federated);
  return choice.info().make(store, team, choice);
}

}  // namespace rowhouse
