#include "tools/cli/strategy_flags.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>

#include "tools/cli/flags.h"

DEFINE_string(
    strategy, "sync",
    "how trainers cooperate: sync, async, ssp, geo, fedavg, local_sgd, hierarchical or gossip");
DEFINE_int32(staleness, 4, "for ssp: the most steps of any trainer that parameters may lack");
DEFINE_int32(local_steps, 100,
             "for geo, fedavg, local_sgd and gossip: the steps between exchanges; if not given, 4 "
             "for the last two, and --local_epochs for fedavg");
DEFINE_double(push_fraction, 0,
              "for sync and hierarchical: send only this share of each gradient, its largest "
              "values; 0 for off");
DEFINE_int32(clusters, 1, "for hierarchical: the clusters into which the trainers divide");
DEFINE_int32(global_every, 6,
             "for hierarchical and gossip: the steps, or the rounds of gossip, between means of "
             "all; gossip takes none if not given");
DEFINE_string(
    gossip_mix, "pair",
    "for gossip: pair, to mix in a pair's mean, or sender, to mix in one trainer's model");
DEFINE_bool(mix_momentum, false, "for gossip: mix the momentum as well as the weights");
DEFINE_double(
    gossip_alpha, 0.45,
    "for --gossip_mix=sender: mix in a corrected momentum, with this alpha; off if not given");

namespace rowhouse {
namespace {

void CheckDense(std::string_view flag, bool dense_model) {
  if (!dense_model)
    RefuseFlag(flag, "that is for the dense networks of --data_dir; for text, try --strategy=geo");
}

// For a flag under which the trainer keeps the momentum itself.
void CheckOwnMomentum(std::string_view flag) {
  const std::string optimizer = FlagInfo("optimizer").current_value;
  if (optimizer != "sgd" && optimizer != "momentum")
    RefuseFlag(flag, "it takes --optimizer=sgd or momentum");
  RefuseIfGiven({"clip"}, fmt::format("it does not go with this --{}", flag));
}

void CheckRanges() {
  CheckFlagRange("staleness", 0, INT32_MAX);
  CheckFlagRange("local_steps", 1, INT32_MAX);
  CheckFlagRange("push_fraction", 0, 1);
  CheckFlagRange("clusters", 1, 1000);
  CheckFlagRange("global_every", FLAGS_strategy == "gossip" ? 0 : 1, INT32_MAX);
  CheckFlagRange("gossip_alpha", 0, 1);
}

}  // namespace

FlagNames DenseStrategyFlags() {
  return {"push_fraction", "clusters",     "global_every",
          "gossip_mix",    "mix_momentum", "gossip_alpha"};
}

FlagNames UsedDenseStrategyFlags() {
  if (FLAGS_strategy == "hierarchical") return {"push_fraction", "clusters", "global_every"};
  if (FLAGS_strategy != "gossip")
    return FLAGS_push_fraction > 0 ? FlagNames{"push_fraction"} : FlagNames();
  FlagNames names = {"global_every", "gossip_mix", "mix_momentum"};
  if (FlagGiven("gossip_alpha")) names.emplace_back("gossip_alpha");
  return names;
}

bool IsFederated() { return FLAGS_strategy == "fedavg"; }

StrategyChoice StrategyFromFlags(uint32_t trainers, bool dense_model) {
  const std::string_view kind = StrategyNames()[CheckFlagChoice("strategy", StrategyNames())];
  if (kind == "local_sgd" || kind == "gossip") SetFlagDefaults({{"local_steps", "4"}});
  if (kind == "gossip") SetFlagDefaults({{"global_every", "0"}});
  CheckRanges();
  if (kind == "hierarchical" || kind == "gossip") CheckDense("strategy", dense_model);
  if (kind == "gossip") CheckOwnMomentum("strategy");
  if (FLAGS_push_fraction > 0) {
    if (FLAGS_strategy != "sync" && kind != "hierarchical")
      RefuseFlag("push_fraction", "it is for --strategy=sync and hierarchical");
    CheckDense("push_fraction", dense_model);
    CheckOwnMomentum("push_fraction");
  }
  if (kind == "hierarchical" && trainers % FLAGS_clusters != 0) {
    RefuseFlag("clusters",
               fmt::format("{} trainers do not divide into so many; give a divisor of --trainers",
                           trainers));
  }
  const auto mix = static_cast<GossipMix>(CheckFlagChoice("gossip_mix", {"pair", "sender"}));
  if (kind == "gossip" && mix != GossipMix::kSender)
    RefuseIfGiven({"gossip_alpha"}, "it goes with --gossip_mix=sender");
  return {.name = kind,
          .staleness = static_cast<uint32_t>(FLAGS_staleness),
          .local_steps = static_cast<uint32_t>(FLAGS_local_steps),
          .push_fraction = FLAGS_push_fraction,
          .clusters = static_cast<uint32_t>(kind == "hierarchical" ? FLAGS_clusters : 1),
          .global_every = static_cast<uint32_t>(FLAGS_global_every),
          .gossip_mix = mix,
          .mix_momentum = FLAGS_mix_momentum,
          .gossip_alpha =
              FlagGiven("gossip_alpha") ? std::optional<float>(FLAGS_gossip_alpha) : std::nullopt};
}

void WarnOfIdleStrategyFlags() {
  FlagNames used = AllOf({UsedDenseStrategyFlags(), {"push_fraction"}});
  if (FLAGS_strategy == "ssp") used.emplace_back("staleness");
  if (std::ranges::count(FlagNames{"geo", "fedavg", "local_sgd", "gossip"}, FLAGS_strategy) > 0)
    used.emplace_back("local_steps");
  for (const std::string_view name : AllOf({DenseStrategyFlags(), {"staleness", "local_steps"}})) {
    LOG_IF(WARNING, FlagGiven(name) && std::ranges::count(used, name) == 0)
        << fmt::format("--{} has no effect under --strategy={}", name, FLAGS_strategy);
  }
}

}  // namespace rowhouse
