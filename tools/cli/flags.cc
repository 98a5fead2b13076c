#include "tools/cli/flags.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

double NumberIn(const AnyOption& threshold) {
  struct {
    OptionIndex index;
    Option<double> number{index, "threshold", 0, 0, "", Between(-1, 1)};
  } parsed;
  parsed.number.Parse(threshold.text());
  parsed.number.Check();
  return *parsed.number;
}

}  // namespace

CommandFlags::CommandFlags() = default;

void CommandFlags::CheckShared() const {
  model_dir.CheckNotEmpty();
  vocab_tag_path.CheckNotEmpty();
  batch_size.Check();
  if (*threshold != "auto") NumberIn(threshold);
  if (*k < 1 && *k != -1) k.Refuse("must be at least 1, or -1 for all tags");
}

Ranking CommandFlags::RankingFor(const SavedModel& model, bool takes_all) const {
  const bool is_auto = *threshold == "auto";
  const Calibration calibration = model.calibration();
  LOG_IF(WARNING, (is_auto || *probabilities) && !calibration.fitted && !model.shape().input &&
                      !model.columns() && FirstInJob())
      << "this model's probabilities are not calibrated, as no rows were held out for that; "
         "--preset=auto does so, given 200 rows or more and no --init_from";
  return {.k = !k.given() && (is_auto || takes_all) ? SIZE_MAX : MostTags(),
          .probabilities = is_auto || *probabilities,
          .threshold = is_auto ? calibration.threshold : NumberIn(threshold)};
}

std::vector<std::string> CommandFlags::AsArguments(const OptionNames& names) const {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : every.GivenAmong(names))
    arguments.push_back(fmt::format("--{}={}", name, value));
  return arguments;
}

Durability CommandFlags::ChosenDurability() const {
  if (*fsync && !*durable) fsync.Refuse(Spell("it needs $durable"));
  return DurabilityOf(*durable, *fsync);
}

}  // namespace rowhouse
