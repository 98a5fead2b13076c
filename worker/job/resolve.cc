#include "worker/job/resolve.h"

#include <glog/logging.h>

#include <algorithm>
#include <sstream>

#include "models/export/manifest.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "worker/data/augment.h"
#include "worker/job/auto_preset.h"
#include "worker/job/job_data.h"
#include "worker/job/recipe.h"

namespace rowhouse {
namespace {

using Tag = JobConfig::Tag;

bool PresetIsAuto(const JobConfig& config) {
  return config.preset.given() ? *config.preset == "auto" : config.input.given();
}

const ModelFamily& FamilyOf(JobConfig& config) {
  if (config.data_dir.given()) config.network.SetDefault("mlp");
  config.network.Choice(NetworkNames());
  return *FindFamily(*config.network);
}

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

bool StrategyUses(const JobConfig& config, std::string_view name) {
  // Under sync it is what turns sparsification on.
  if (name == "push_fraction" && *config.push_fraction > 0) return true;
  return IsListed(name, StrategyChoice{*config.strategy}.info().settings);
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

// Refuses what could not keep its promise.
void CheckCombination(const JobConfig& config, const JobPlan& plan) {
  if (const std::string_view name = plan.traits.cpu_only_by; plan.gpus > 0 && !name.empty()) {
    config.use_cuda.Refuse(
        Spell("only TagSpace's convolution runs on a GPU, not ${}={}; leave the flag out", name,
              config.all[name].text()));
  }
  if ((config.subwords.changed() || *config.idf || HasAxes(config)) && !PresetTakesBag(config)) {
    Fail<InputError>(
        "$subwords, $idf and the losses with an axis for each tag are for $encoder=bag{}",
        *config.use_cuda ? Spell(", which $use_cuda cannot train") : "");
  }
  if (plan.partition && NamesTrainers(plan))
    config.partition.Refuse("it deals one data set, and {id} names one for each trainer");
  if (plan.hides_rows() && plan.traits.hashed_by == "network") {
    config.network.Refuse(
        Spell("its keys would reveal the rows; for DP or $secure_aggregation, use ctr"));
  }
  if (*config.admit_after > 1 && !plan.admits_keys()) {
    config.admit_after.Refuse(Spell(
        "under $strategy={} each trainer makes every row that it needs; give 1", *config.strategy));
  }
  if (plan.hides_rows() && !plan.traits.hashed_by.empty()) {
    config.all[plan.traits.hashed_by].Refuse(
        "a table of hashes cannot travel whole, and its keys would reveal words; give 1");
  }
  const bool has_own_data =
      NamesTrainers(plan) || (plan.trainer.split == DataSplit::kOwn && !plan.partition);
  if (config.class_weights.changed() && has_own_data && plan.trainer.team.size > 1)
    config.class_weights.Refuse(
        "trainers with data of their own would each count other tags; give all the same data");
}

// The same under DP.
void CheckPrivateCombination(const JobConfig& config, const JobPlan& plan) {
  if (config.class_weights.changed())
    config.class_weights.Refuse("the counts of the tags are not private; leave the flag out");
  for (const AnyOption* start : {&config.init_from, &config.pretrained_vectors}) {
    if (start->changed())
      start->Refuse(
          "what those weights have spent is unknown, so no epsilon would hold; leave the flag out");
  }
  if (plan.gpus > 0)
    config.use_cuda.Refuse("DP-SGD takes one example at a time, on the CPU; leave the flag out");
  if (plan.traits.mixes_examples)
    config.network.Refuse("batch norm mixes the examples that DP must keep apart; use cnn");
  constexpr std::string_view kNoReaders =
      "under DP only the trainer may know which rows it samples; give it the data";
  if (*config.readers > 0) config.readers.Refuse(kNoReaders);
  config.reader_endpoints.RefuseIfGiven(kNoReaders);
  if (*config.augment)
    config.augment.Refuse("DP-SGD samples the rows as they are; leave the flag out");
  config.input.RefuseIfGiven(
      "a vocabulary made from the rows is not private; for DP give id files with a public one");
  if (!plan.federation &&
      (plan.trainer.team.size > 1 || *config.strategy != "sync" || *config.push_fraction > 0))
    config.strategy.Refuse(
        "DP-SGD is for one trainer under plain sync, or for any number under fedavg");
}

void WarnUnless(bool used, const JobConfig& config, const OptionNames& names,
                std::string_view needs) {
  for (const Setting& idle : config.all.GivenAmong(used ? OptionNames() : names))
    LOG(WARNING) << Spell("${} has no effect {}", idle.name, SpellSettings(needs));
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
  if (plan.privacy.enabled()) CheckPrivateCombination(config, plan);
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

std::optional<InputShape> JobPlan::AugmentedShape(const Dataset& data) const {
  if (!data.input || !CanAugment(*data.input) || privacy.enabled()) return std::nullopt;
  // A mirrored photograph keeps its class, which a digit does not.
  return augment.value_or(data.input == kCifarShape) ? data.input : std::nullopt;
}

ModelSpec JobPlan::SpecFor(const DataShape& shape, const Dataset* data) const {
  // Rows without a gradient may be passed over only where the tables are at hand, and nothing else
  // would move those rows.
  const bool may_skip_rows = federation && federation->prox_mu == 0 && threads == 1 &&
                             optimizer.kind == OptimizerKind::kSgd && optimizer.weight_decay == 0;
  ModelSpec spec{settings,  shape,        nullptr,
                 optimizer, trainer.seed, traits.mixes_examples ? threads : 1,
                 gpus,      may_skip_rows};
  if (data != nullptr) {
    spec.names = data->names ? &*data->names : nullptr;
    spec.tag_weights = data->tag_weights;
    spec.independent_tags = data->independent_tags;
    spec.columns = data->columns;
  }
  // Nobody who saves the model may have looked at the rows, so the loss must tell.
  if (privacy.enabled() || (federation && !recognizes_input()))
    spec.independent_tags = IsListed(*config->loss, "logistic");
  spec.calibration = calibration;
  // The new data may hold rows that the first model has seen, so no trial could hold them out.
  if (const Calibration kept = origin.model ? origin.model->calibration() : Calibration();
      kept.fitted && kept.independent == spec.independent_tags)
    spec.calibration = kept;
  return spec;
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

void WarnOfIdlePartitionSettings(const JobConfig& config) {
  const auto is = [&](std::string_view kinds) { return IsListed(*config.partition, kinds); };
  WarnUnless(is("shards mixed some_iid"), config, {"shards_per_client"},
             "without $partition=shards, mixed or some_iid");
  WarnUnless(is("mixed some_iid"), config, {"percent_iid"}, "without $partition=mixed or some_iid");
  WarnUnless(is("dirichlet"), config, {"dirichlet_alpha"}, "without $partition=dirichlet");
}

void WarnOfIdleSettings(const JobConfig& given) {
  JobConfig config = given;
  const ModelFamily& family = FamilyOf(config);
  WarnOfIdlePartitionSettings(config);
  for (const std::string_view name : Without(config.all.Tagged(Tag::kStrategy), {"push_fraction"}))
    WarnUnless(StrategyUses(config, name), config, {name}, "under $strategy=" + *config.strategy);
  WarnUnless(IsFederated(config), config, config.all.Tagged(Tag::kRounds),
             "without $strategy=fedavg");
  WarnUnless(!IsFederated(config), config, {"pass_num"},
             "without passes; fedavg counts $rounds and $local_epochs");
  for (const std::string_view name : config.all.Tagged(Tag::kModel)) {
    const auto uses = [&](const ModelFamily* other) { return IsListed(name, other->settings()); };
    const auto user = std::ranges::find_if(Families(), uses);
    if (user == Families().end()) continue;
    WarnUnless(uses(&family), config, {name},
               fmt::format("without $network={}", (*user)->networks().front()));
  }
  LOG_IF(WARNING,
         ResolvePrivacy(config).enabled() && config.data_dir.given() && !config.classes.given())
      << Spell("without $classes, the model's size shows the highest label in the data");
  const bool bag = PresetIsAuto(config) ? PresetTakesBag(config) : *config.encoder == "bag";
  WarnUnless(*config.network != "fm", config, {"hid_dim"}, "without $network=deepfm");
  WarnUnless(!bag || config.init_from.changed() || family.input() == InputKind::kColumns, config,
             {"hid_dim", "win_size"}, "without $encoder=conv");
  WarnUnless(!HasAxes(config), config, {"emb_dim", "neg_size", "margin"},
             "where each tag has an axis");
  WarnUnless(IsListed(*config.optimizer, "momentum adam") || config.server_optimizer.given(),
             config, {"momentum"}, "without $optimizer=momentum or adam");
}

}  // namespace rowhouse
