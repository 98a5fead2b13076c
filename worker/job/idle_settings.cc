#include "worker/job/idle_settings.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "models/families.h"
#include "ps/base/fail.h"
#include "worker/job/recipe.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

void WarnUnless(bool used, const JobConfig& config, const OptionNames& names,
                std::string_view needs) {
  for (const Setting& idle : config.all.GivenAmong(used ? OptionNames() : names))
    LOG(WARNING) << Spell("${} has no effect {}", idle.name, SpellSettings(needs));
}

}  // namespace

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
  for (const std::string_view name :
       Without(config.all.Tagged(JobConfig::Tag::kStrategy), {"push_fraction"}))
    WarnUnless(StrategyUses(config, name), config, {name}, "under $strategy=" + *config.strategy);
  WarnUnless(IsFederated(config), config, config.all.Tagged(JobConfig::Tag::kRounds),
             "without $strategy=fedavg");
  WarnUnless(!IsFederated(config), config, {"pass_num"},
             "without passes; fedavg counts $rounds and $local_epochs");
  for (const std::string_view name : config.all.Tagged(JobConfig::Tag::kModel)) {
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
