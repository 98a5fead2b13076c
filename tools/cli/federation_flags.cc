#include "tools/cli/federation_flags.h"

#include <fmt/core.h>

#include "ps/base/fail.h"
#include "ps/table/spec_text.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"

DECLARE_int32(local_steps);
DECLARE_double(momentum);

DEFINE_int32(rounds, 50, "for fedavg: the most rounds");
DEFINE_int32(cohort, 0,
             "for fedavg: the trainers that are sampled for each round; all if not given");
DEFINE_int32(min_cohort, 1,
             "for fedavg: the fewest updates that make a round; with fewer it is abandoned");
DEFINE_double(round_secs, 0,
              "for fedavg: how long a live trainer may take to answer; 0 for any time");
DEFINE_int32(
    local_epochs, 1,
    "for fedavg: a trainer's passes over its rows in a round, unless --local_steps is given");
DEFINE_bool(weighted, true,
            "for fedavg: weight the trainers' updates by their rows; 0 weights them equally");
DEFINE_double(target_accuracy, 0,
              "for fedavg: stop after the first round whose test accuracy reaches this, 0 to 1; no "
              "target if not given");
DEFINE_string(
    server_optimizer, "sgd",
    "for fedavg: the optimiser that takes a round's mean update, named as in --optimizer");
DEFINE_double(
    server_lr, 1,
    "for fedavg: the rate of --server_optimizer; for adam and the adagrads, 0.01 if not given");
DEFINE_double(prox_mu, 0,
              "for fedavg: FedProx's pull towards the weights with which the round began");
DEFINE_int32(save_every, 0,
             "for fedavg: rounds between saved models, on the scheduler and every trainer; 0 for "
             "the last alone");

DEFINE_bool(secure_aggregation, false,
            "for fedavg: mask each update, so that the servers learn only the sum");
DEFINE_int32(secure_threshold, 0,
             "for --secure_aggregation: the trainers that it takes to unmask a sum; a majority of "
             "--cohort if not given");
DEFINE_double(dp_clip, 1, "for DP-SGD: the greatest length of one example's gradient");
DEFINE_double(dp_sigma, 0, "train with DP-SGD, with noise of this many times --dp_clip");
DEFINE_double(dp_epsilon, 0, "train with DP-SGD, with the noise that spends no more than this");
DEFINE_double(dp_delta, 1e-5, "for DP-SGD: the delta at which epsilon is given");

namespace rowhouse {
namespace {

uint32_t CohortFromFlags() {
  if (!FlagGiven("cohort")) return FLAGS_trainers;
  if (FLAGS_cohort < 1 || FLAGS_cohort > FLAGS_trainers) {
    RefuseFlag("cohort", fmt::format("must be from 1 to the whole population, --trainers={}",
                                     FLAGS_trainers));
  }
  return FLAGS_cohort;
}

uint32_t ThresholdFromFlags(uint32_t cohort) {
  if (!FLAGS_secure_aggregation) {
    if (FlagGiven("secure_threshold"))
      RefuseFlag("secure_threshold", "it goes with --secure_aggregation");
    return 0;
  }
  if (cohort < 2)
    RefuseFlag("secure_aggregation",
               "a sum of one hides nothing; give more --trainers and a larger --cohort");
  const uint32_t majority = cohort / 2 + 1;
  if (!FlagGiven("secure_threshold")) return majority;
  CheckFlagRange("secure_threshold", majority, cohort);
  return FLAGS_secure_threshold;
}

Optimizer ServerOptimizerFromFlags() {
  const auto kind =
      static_cast<OptimizerKind>(CheckFlagChoice("server_optimizer", ValueNames<OptimizerKind>()));
  const bool adaptive = kind != OptimizerKind::kSgd && kind != OptimizerKind::kMomentum;
  SetFlagDefaults({{"server_lr", adaptive ? "0.01" : "1"}});
  CheckFlagRange("server_lr", 1e-30, 1e38);
  // A round's update is small, and most of its components are mere noise.
  constexpr float kEpsilon = 1e-3F;
  return {.kind = kind,
          .rate = static_cast<float>(FLAGS_server_lr),
          .epsilon = kEpsilon,
          .momentum = static_cast<float>(FLAGS_momentum)};
}

}  // namespace

FlagNames RoundFlags() {
  return {"rounds",          "cohort",   "min_cohort",      "round_secs",
          "local_epochs",    "weighted", "target_accuracy", "server_optimizer",
          "server_lr",       "prox_mu",  "save_every",      "secure_aggregation",
          "secure_threshold"};
}

std::optional<FederationOptions> FederationFromFlags(bool federated) {
  if (!federated) {
    if (FLAGS_secure_aggregation)
      RefuseFlag("secure_aggregation", "only --strategy=fedavg can mask its updates");
    return std::nullopt;
  }
  const uint32_t cohort = CohortFromFlags();
  const uint32_t threshold = ThresholdFromFlags(cohort);
  SetFlagDefaults(
      {{"cohort", std::to_string(cohort)}, {"secure_threshold", std::to_string(threshold)}});
  CheckFlagRange("rounds", 1, 1'000'000);
  CheckFlagRange("min_cohort", 1, cohort);
  CheckFlagRange("round_secs", 0, 1'000'000);
  CheckFlagRange("local_epochs", 1, 1'000'000);
  CheckFlagRange("target_accuracy", 0, 1);
  CheckFlagRange("prox_mu", 0, 1e38);
  CheckFlagRange("save_every", 0, INT32_MAX);
  if (FlagGiven("local_steps") && FlagGiven("local_epochs"))
    RefuseFlag("local_steps", "give either this or --local_epochs");
  return FederationOptions{
      .trainers = static_cast<uint32_t>(FLAGS_trainers),
      .rounds = static_cast<uint32_t>(FLAGS_rounds),
      .cohort = cohort,
      .min_cohort = std::max<uint32_t>(FLAGS_min_cohort, threshold),
      .patience = FromSeconds(FLAGS_round_secs),
      .weighted = FLAGS_weighted,
      .target_accuracy =
          FlagGiven("target_accuracy") ? std::optional(FLAGS_target_accuracy) : std::nullopt,
      .save_every = static_cast<uint32_t>(FLAGS_save_every),
      .secure_threshold = threshold,
      .server_optimizer = ServerOptimizerFromFlags(),
      .local_epochs = static_cast<uint32_t>(FLAGS_local_epochs),
      .local_steps = static_cast<uint32_t>(FlagGiven("local_steps") ? FLAGS_local_steps : 0),
      .prox_mu = static_cast<float>(FLAGS_prox_mu)};
}

FlagNames PrivacyFlags() { return {"dp_clip", "dp_sigma", "dp_epsilon", "dp_delta"}; }

PrivacyOptions PrivacyFromFlags() {
  if (!FlagGiven("dp_sigma") && !FlagGiven("dp_epsilon")) {
    RefuseIfGiven(PrivacyFlags(),
                  "without noise nothing is private; give --dp_sigma or --dp_epsilon");
    return {};
  }
  if (FlagGiven("dp_sigma")) {
    RefuseIfGiven({"dp_epsilon"}, "it follows from --dp_sigma; give only one of the two");
    CheckFlagAbove("dp_sigma", 0, 1e6);
  } else {
    CheckFlagAbove("dp_epsilon", 0, 1e6);
  }
  CheckFlagRange("dp_clip", 1e-9, 1e9);
  CheckFlagAbove("dp_delta", 0, 0.5);
  return {FLAGS_dp_clip, FLAGS_dp_sigma, FLAGS_dp_epsilon, FLAGS_dp_delta,
          FLAGS_snapshot_dir.empty() ? FLAGS_model_dir : FLAGS_snapshot_dir};
}

}  // namespace rowhouse
