#include "worker/job/resolve.h"

#include <fmt/format.h>

#include <sstream>

#include "models/export/manifest.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "worker/data/augment.h"
#include "worker/job/auto_preset.h"
#include "worker/job/combinations.h"
#include "worker/job/job_data.h"
#include "worker/job/recipe.h"

namespace rowhouse {
namespace {

using Tag = JobConfig::Tag;

decltype(JobPlan::data) DataOf(const JobConfig& config, InputKind input) {
  const OptionIndex& all = config.all;
  if (input == InputKind::kColumns) {
    all.RefuseIfGiven(
        Without(all.Tagged(Tag::kText | Tag::kIds | Tag::kNumbers),
                {"input", "test_input", "input_format", "tag_column"}),
        Spell("$network={} takes a click log, from $input and $test_input", *config.network));
    return ClickOptionsOf(config);
  }
  all.RefuseIfGiven(all.Tagged(Tag::kColumns), Spell("that is for $network=deepfm and fm"));
  if (input == InputKind::kNumbers) {
    all.RefuseIfGiven(Without(all.Tagged(Tag::kText | Tag::kIds), {"tag_column", "test_dir"}),
                      Spell("that is for text; $network={} takes $data_dir", *config.network));
    if (PresetIsAuto(config)) config.preset.Refuse("it chooses settings for text only");
    return NumberOptions{.data_dir = *config.data_dir,
                         .tag_column = TextFormatOf(config).tag_column};
  }
  all.RefuseIfGiven(
      all.Tagged(Tag::kNumbers),
      Spell("that is for images and numbers, and $network={} takes text", *config.network));
  if (config.input.given()) {
    config.input.CheckNotEmpty();
    all.RefuseIfGiven(
        all.Tagged(Tag::kIds),
        Spell("that is for id files; with $input use $test_input, and no vocabulary"));
    return TextOptionsOf(config);
  }
  all.RefuseIfGiven(all.Tagged(Tag::kText), Spell("that is for raw text, and goes with $input"));
  config.train_dir.CheckNotEmpty();
  config.vocab_text_path.CheckNotEmpty();
  return IdOptions{*config.train_dir, *config.test_dir, *config.vocab_text_path,
                   *config.vocab_tag_path};
}

// Also makes a trainer's rows its own, where they are a part or a client's.
std::optional<PartitionOptions> ResolvePartition(JobConfig& config) {
  const bool shared = config.data_split.given() && *config.data_split == "shared";
  if (IsFederated(config) || config.partition.given()) config.data_split.SetDefault("own");
  if (!config.partition.given() && !(IsFederated(config) && shared)) {
    config.all.RefuseIfGiven(config.all.Tagged(Tag::kPartition), Spell("it goes with $partition"));
    return std::nullopt;
  }
  if (shared && !IsFederated(config))
    config.data_split.Refuse(Spell("under $partition each trainer has its own rows"));
  config.partition_seed.SetDefault(config.seed.text());
  return PartitionOf(config);
}

Optimizer OptimizerOf(const JobConfig& config) {
  return {.kind = static_cast<OptimizerKind>(config.optimizer.Choice(ValueNames<OptimizerKind>())),
          .rate = static_cast<float>(*config.base_lr),
          .epsilon = static_cast<float>(*config.epsilon),
          .momentum = static_cast<float>(*config.momentum),
          .clip = static_cast<float>(*config.clip),
          .weight_decay = static_cast<float>(*config.weight_decay)};
}

std::vector<double> DropsOf(const JobConfig& config) {
  std::vector<double> drops;
  std::istringstream list(*config.lr_drops);
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
    std::istringstream text(item);
    double share = 0;
    if (!(text >> share) || !(text >> std::ws).eof() || share <= 0 || share >= 1)
      config.lr_drops.Refuse("give shares of the run, above 0 and below 1, as in 0.5,0.8");
    drops.push_back(share);
  }
  if (drops.size() > kMostDrops) config.lr_drops.Refuse(fmt::format("give {} at most", kMostDrops));
  return drops;
}

TrainerOptions LoopOf(JobConfig& config, Team team, InputKind input) {
  const int most_devices = JobConfig::kLargestBatch / *config.batch_size;
  config.num_devices.Check(Between(1, most_devices));
  // A server need not be told the network.
  const bool serves = config.role.given() && *config.role == "pserver";
  return {
      .team = team,
      .split = IsFederated(config) ? DataSplit::kOwn
                                   : static_cast<DataSplit>(config.data_split.Choice()),
      .passes = static_cast<uint32_t>(*config.pass_num),
      .batch_size = static_cast<uint32_t>(*config.batch_size * *config.num_devices),
      .seed = *config.seed,
      .strategy = ResolveStrategy(config, team.size, serves || input == InputKind::kNumbers),
      .schedule = {.warmup = *config.warmup, .drops = DropsOf(config), .decay = *config.lr_decay},
      .recovery = {SnapshotPlanOf(config, "trainer", team.member)}};
}

// Those that have a part in this run. Snapshots hold them.
Settings RecordedSettings(const JobConfig& config, const JobPlan& plan) {
  OptionNames names = config.all.Where([&](const AnyOption& option) {
    if (!option.HasTag(Tag::kResult) || (option.HasTag(Tag::kIfGiven) && !option.given()))
      return false;
    if (option.HasTag(Tag::kIfChanged) && !option.changed()) return false;
    if (option.HasTag(Tag::kAlways)) return true;
    if (option.HasTag(Tag::kModel)) return IsListed(option.name(), plan.family->settings());
    if (option.HasTag(Tag::kStrategy)) return StrategyUses(config, option.name());
    if (option.HasTag(Tag::kRounds)) return plan.federation.has_value();
    if (option.HasTag(Tag::kPartition)) return plan.partition.has_value();
    return !option.HasTag(Tag::kPrivacy) || plan.privacy.enabled();
  });
  if (plan.federation) {
    names = Without(names, {"pass_num", "staleness",
                            config.local_steps.given() ? "local_epochs" : "local_steps"});
  }
  return config.all.ValuesOf(names);
}

}  // namespace

JobPlan Resolve(const JobConfig& given, const Placement& placement) {
  JobConfig config = given;
  placement.origin.Impose(config);
  const auto imposed = std::make_shared<const JobConfig>(config);
  constexpr uint32_t kCheckedWhereUsed =
      Tag::kRounds | Tag::kPartition | Tag::kPrivacy | Tag::kCounts;
  config.all.Check(
      config.all.Where([](auto& option) { return !option.HasTag(kCheckedWhereUsed); }));
  config.model_dir.CheckNotEmpty();
  if (!SubwordLengths::Parse(*config.subwords))
    config.subwords.Refuse(
        fmt::format("give the shortest and the longest length, from 1 to {}, as in 2,5; or 0",
                    SubwordLengths::kMost));
  const ModelFamily& family = FamilyOf(config);
  JobPlan plan{.config = imposed,
               .origin = placement.origin,
               .data = DataOf(config, family.input()),
               .test_numbers = family.input() == InputKind::kNumbers ? *config.test_dir : "",
               .classes = static_cast<uint32_t>(*config.classes),
               .partition = ResolvePartition(config),
               .readers = placement.readers,
               .augment = config.augment.given() ? std::optional(*config.augment) : std::nullopt,
               .family = &family,
               .optimizer = OptimizerOf(config),
               .trainer = LoopOf(config, placement.team, family.input()),
               .federation = ResolveFederation(config),
               .privacy = ResolvePrivacy(config),
               .servers = placement.servers,
               .local_snapshots = SnapshotPlanOf(config, "server", 0),
               .local_tier = TierOptionsOf(config, 0),
               .threads = static_cast<uint32_t>(*config.threads),
               .gpus = *config.use_cuda ? static_cast<uint32_t>(*config.num_devices) : 0,
               .model_dir = *config.model_dir,
               .summary = *config.summary};
  plan.settings = RecordedSettings(config, plan);
  plan.traits = family.TraitsOf(plan.settings);
  if (*config.preset == "auto" && !plan.traits.has_preset)
    config.preset.Refuse(Spell("there is none for $network={}", *config.network));
  plan.awaits_preset =
      plan.traits.has_preset && (PresetIsAuto(config) || (plan.readers && !config.preset.given()));
  CheckCombination(config, plan);
  if (auto* text = std::get_if<TextOptions>(&plan.data)) {
    text->format.as_first_release = plan.origin.first_release_job.has_value();
    const bool will_be_bag = plan.awaits_preset && PresetTakesBag(config);
    text->format.keeps_untagged =
        (plan.traits.takes_untagged_rows || will_be_bag) && !text->format.as_first_release;
    text->first_names = plan.origin.model ? plan.origin.model->names() : nullptr;
    text->vectors = plan.origin.vectors.get();
  }
  if (auto* clicks = std::get_if<ClickOptions>(&plan.data); clicks != nullptr && plan.origin.model)
    clicks->known = plan.origin.model->columns();
  return plan;
}

JobPlan WithDefaults(const JobPlan& plan, const Settings& defaults) {
  JobConfig config = *plan.config;
  for (const auto& [name, value] : defaults) config.all[name].SetDefault(value);
  return Resolve(config, {plan.trainer.team, plan.servers, plan.readers, plan.origin});
}

JobPlan Resolve(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks,
                const Settings* chosen) {
  JobPlan resolved = plan;
  if (plan.awaits_preset)
    resolved = chosen != nullptr ? AdoptSettings(plan, *chosen, data)
                                 : ChooseSettings(plan, data, callbacks);
  resolved.awaits_preset = false;
  const bool augments = resolved.AugmentedShape(data).has_value();
  if (resolved.augment.value_or(false) && !augments && data.input && data.input->values() > 0)
    Fail<InputError>(
        "$augment: these examples are not images of 5 x 5 pixels or more; leave the flag out");
  // Only for data where it is done or usual.
  if (augments || data.input == kCifarShape)
    resolved.settings.push_back({"augment", augments ? "1" : "0"});
  return resolved;
}

bool PresetIsAuto(const JobConfig& config) {
  return config.preset.given() ? *config.preset == "auto" : config.input.given();
}

const ModelFamily& FamilyOf(JobConfig& config) {
  if (config.data_dir.given()) config.network.SetDefault("mlp");
  config.network.Choice(NetworkNames());
  return *FindFamily(*config.network);
}

bool HasAxes(const JobConfig& config) {
  return TagSpaceConfig{.loss = LossNamed(*config.loss).value_or(Loss::kHardest)}.has_axes();
}

void PartitionByDefault(JobConfig& config) {
  if (!IsFederated(config) || config.partition.given()) return;
  if (NamesTrainers({.data = DataOf(config, FamilyOf(config).input())})) return;
  if (!config.data_split.given()) {
    config.partition = "iid";
  } else if (*config.data_split == "own" && *config.trainers > 1 &&
             ResolvePrivacy(config).enabled()) {
    config.data_split.Refuse(
        Spell("every trainer would spend the privacy of the same rows; give $partition, or {{id}} "
              "in the path"));
  }
}

}  // namespace rowhouse
