#include <glog/logging.h>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/flag_groups.h"
#include "tools/launch/local_job.h"
#include "worker/job/job_data.h"
#include "worker/job/outputs.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// A trainer assumes that its rows are only part of the data, and so accepts one tag or none. Here
// each has all of the data, so they are checked as a whole.
void CheckOwnSplit(const JobPlan& plan) {
  if (const auto* ids = std::get_if<IdOptions>(&plan.data)) CheckTrainingIds(*ids);
  LOG(WARNING) << "--data_split=own: launch gives every trainer the same files, so each trains on "
                  "all rows; --data_split=shared divides them";
}

void Launch(CommandFlags& flags, const Operands& /*operands*/) {
  // Of each role. Every trainer has a connection to every server, and each costs file descriptors.
  constexpr int kMostProcesses = 64;
  flags.pservers.Check(Between(1, kMostProcesses));
  flags.trainers.Check(Between(1, kMostProcesses));
  flags.readers.Check(Between(0, kMostProcesses));
  flags.max_restarts.Check();
  CheckOutputFile(flags.summary);
  PartitionByDefault(flags);
  const JobPlan plan = Resolve(flags, {.team = {.size = static_cast<uint32_t>(*flags.trainers)}});
  // So that a fault in a first model is one line, and not one from each process.
  Resolve(flags, {.team = plan.trainer.team, .origin = ReadOrigin(flags)});
  flags.pservers.SetDefault(std::to_string(plan.trainer.strategy.clusters));
  if (*flags.trainers > 1 || *flags.readers > 0 || plan.federation) {
    RefusePipes(plan);
    const bool same_rows = *flags.trainers > 1 && !plan.partition && !NamesTrainers(plan);
    if (plan.trainer.split == DataSplit::kOwn && same_rows) CheckOwnSplit(plan);
  }
  // The summary may lie in the model's folder, and its place is tried before trainer 0 makes that.
  if (!plan.summary.empty()) SystemDisk().MakeFolder(plan.model_dir);
  const OptionNames passed_on =
      AllOf({Without(TrainFlags(), {"summary"}), ProcessFlags(), {"allow_insecure"}});
  RunLocalJob({.pservers = *flags.pservers,
               .trainers = *flags.trainers,
               .has_scheduler = plan.federation.has_value(),
               .readers = *flags.readers,
               .train_flags = flags.AsArguments(passed_on),
               .summary = *flags.summary,
               .has_snapshots = plan.local_snapshots.enabled(),
               .trainers_rejoin = plan.trainer.strategy.rejoins() || plan.federation,
               .max_restarts = *flags.max_restarts,
               .first_metrics = MetricsAddressOf(flags)});
}

}  // namespace

Command LaunchCommand() {
  return {.name = "launch",
          .summary = "Train with servers and trainers as processes on this machine",
          .usage = "--pservers=N --trainers=M [TRAIN_FLAGS]",
          .example = "--pservers=2 --trainers=2 --train_dir=train_data --optimizer=adagrad",
          .flags = AllOf({{"pservers", "trainers", "readers", "max_restarts"},
                          TrainFlags(),
                          ProcessFlags(),
                          {"metrics_endpoint", "allow_insecure"}}),
          .run = Launch};
}

}  // namespace rowhouse
