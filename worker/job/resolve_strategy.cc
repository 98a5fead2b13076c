#include "ps/base/fail.h"
#include "ps/table/spec_text.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

void CheckDense(const AnyOption& option, bool dense_model) {
  if (!dense_model)
    option.Refuse(Spell(
        "that is for the dense networks of $data_dir; for text and clicks, try $strategy=geo"));
}

// For an option under which the trainer keeps the momentum itself.
void CheckOwnMomentum(const JobConfig& config, const AnyOption& option) {
  if (*config.optimizer != "sgd" && *config.optimizer != "momentum")
    option.Refuse(Spell("it takes $optimizer=sgd or momentum"));
  config.clip.RefuseIfGiven(Spell("it does not go with this ${}", option.name()));
}

// 0 without secure aggregation.
uint32_t ThresholdOf(const JobConfig& config, uint32_t cohort) {
  if (!*config.secure_aggregation) {
    config.secure_threshold.RefuseIfGiven(Spell("it goes with $secure_aggregation"));
    return 0;
  }
  if (cohort < 2) {
    config.secure_aggregation.Refuse(
        Spell("a sum of one hides nothing; give more $trainers and a larger $cohort"));
  }
  const uint32_t majority = cohort / 2 + 1;
  if (!config.secure_threshold.given()) return majority;
  config.secure_threshold.Check(Between(majority, cohort));
  return *config.secure_threshold;
}

Optimizer ServerOptimizerOf(JobConfig& config) {
  const auto kind =
      static_cast<OptimizerKind>(config.server_optimizer.Choice(ValueNames<OptimizerKind>()));
  if (kind != OptimizerKind::kSgd && kind != OptimizerKind::kMomentum)
    config.server_lr.SetDefault("0.01");
  // A round's update is small, and most of its components are mere noise.
  constexpr float kEpsilon = 1e-3F;
  return {.kind = kind,
          .rate = static_cast<float>(*config.server_lr),
          .epsilon = kEpsilon,
          .momentum = static_cast<float>(*config.momentum)};
}

}  // namespace

bool IsFederated(const JobConfig& config) { return *config.strategy == "fedavg"; }

bool StrategyUses(const JobConfig& config, std::string_view name) {
  // Under sync it is what turns sparsification on.
  if (name == "push_fraction" && *config.push_fraction > 0) return true;
  return IsListed(name, StrategyChoice{*config.strategy}.info().settings);
}

StrategyChoice ResolveStrategy(JobConfig& config, uint32_t trainers, bool dense_model) {
  const std::string_view name = StrategyNames()[config.strategy.Choice(StrategyNames())];
  const bool gossip = name == "gossip";
  const bool hierarchical = name == "hierarchical";
  if (name == "local_sgd" || gossip) config.local_steps.SetDefault("4");
  if (gossip) config.global_every.SetDefault("0");
  config.global_every.Check(Between(gossip ? 0 : 1, INT32_MAX));
  if (StrategyChoice{name}.info().dense_only) CheckDense(config.strategy, dense_model);
  if (gossip) CheckOwnMomentum(config, config.strategy);
  if (*config.push_fraction > 0) {
    if (name != "sync" && !hierarchical)
      config.push_fraction.Refuse(Spell("it is for $strategy=sync and hierarchical"));
    CheckDense(config.push_fraction, dense_model);
    CheckOwnMomentum(config, config.push_fraction);
  }
  if (hierarchical && trainers % *config.clusters != 0) {
    config.clusters.Refuse(
        Spell("{} trainers do not divide into so many; give a divisor of $trainers", trainers));
  }
  const auto mix = static_cast<GossipMix>(config.gossip_mix.Choice());
  if (gossip && mix != GossipMix::kSender)
    config.gossip_alpha.RefuseIfGiven(Spell("it goes with $gossip_mix=sender"));
  const auto wire_precision =
      static_cast<Precision>(config.wire_precision.Choice(ValueNames<Precision>()));
  const StrategyChoice kind{.name = name, .push_fraction = *config.push_fraction};
  // The others send differences of weights, which rounding would swamp.
  if (wire_precision != Precision::kFloat32 && (kind.keeps_tables() || kind.info().federated))
    config.wire_precision.Refuse(
        Spell("it is for $strategy=sync, async and ssp, without $push_fraction"));
  return {.name = name,
          .staleness = static_cast<uint32_t>(*config.staleness),
          .local_steps = static_cast<uint32_t>(*config.local_steps),
          .push_fraction = *config.push_fraction,
          .clusters = static_cast<uint32_t>(hierarchical ? *config.clusters : 1),
          .global_every = static_cast<uint32_t>(*config.global_every),
          .gossip_mix = mix,
          .mix_momentum = *config.mix_momentum,
          .gossip_alpha = config.gossip_alpha.given() ? std::optional<float>(*config.gossip_alpha)
                                                      : std::nullopt,
          .wire_precision = wire_precision};
}

std::optional<FederationOptions> ResolveFederation(JobConfig& config) {
  if (!IsFederated(config)) {
    if (*config.secure_aggregation)
      config.secure_aggregation.Refuse(Spell("only $strategy=fedavg can mask its updates"));
    return std::nullopt;
  }
  config.cohort.SetDefault(config.trainers.text());
  if (*config.cohort < 1 || *config.cohort > *config.trainers)
    config.cohort.Refuse(
        Spell("must be from 1 to the whole population, $trainers={}", *config.trainers));
  const uint32_t threshold = ThresholdOf(config, *config.cohort);
  config.secure_threshold.SetDefault(std::to_string(threshold));
  config.all.Check(config.all.Tagged(JobConfig::kRounds));
  config.min_cohort.Check(Between(1, *config.cohort));
  if (config.local_epochs.given())
    config.local_steps.RefuseIfGiven(Spell("give either this or $local_epochs"));
  return FederationOptions{
      .trainers = static_cast<uint32_t>(*config.trainers),
      .rounds = static_cast<uint32_t>(*config.rounds),
      .cohort = static_cast<uint32_t>(*config.cohort),
      .min_cohort = std::max<uint32_t>(*config.min_cohort, threshold),
      .patience = FromSeconds(*config.round_secs),
      .weighted = *config.weighted,
      .target_accuracy =
          config.target_accuracy.given() ? std::optional(*config.target_accuracy) : std::nullopt,
      .save_every = static_cast<uint32_t>(*config.save_every),
      .secure_threshold = threshold,
      .server_optimizer = ServerOptimizerOf(config),
      .local_epochs = static_cast<uint32_t>(*config.local_epochs),
      .local_steps = static_cast<uint32_t>(config.local_steps.given() ? *config.local_steps : 0),
      .prox_mu = static_cast<float>(*config.prox_mu)};
}

PrivacyOptions ResolvePrivacy(const JobConfig& config) {
  const OptionNames names = config.all.Tagged(JobConfig::kPrivacy);
  if (!config.dp_sigma.given() && !config.dp_epsilon.given()) {
    config.all.RefuseIfGiven(
        names, Spell("without noise nothing is private; give $dp_sigma or $dp_epsilon"));
    return {};
  }
  if (config.dp_sigma.given())
    config.dp_epsilon.RefuseIfGiven(Spell("it follows from $dp_sigma; give only one of the two"));
  config.all.Check(names);
  return {*config.dp_clip, *config.dp_sigma, *config.dp_epsilon, *config.dp_delta,
          config.snapshot_dir->empty() ? *config.model_dir : *config.snapshot_dir};
}

}  // namespace rowhouse
