#include "worker/job/combinations.h"

#include "ps/base/fail.h"
#include "worker/job/job_data.h"
#include "worker/job/recipe.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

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

}  // namespace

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
  if (plan.privacy.enabled()) CheckPrivateCombination(config, plan);
}

}  // namespace rowhouse
