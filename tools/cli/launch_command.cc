#include <glog/logging.h>

#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_data.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/launch/local_job.h"
#include "tools/train/data_source.h"
#include "worker/data/dataset.h"

namespace rowhouse {
namespace {

// Of each role. Every trainer has a connection to every server, and each costs file descriptors.
constexpr int kMostProcesses = 64;

// A trainer takes its own rows for a part, which may have one tag or none. Here they are the whole.
void CheckOwnSplit(const TrainOptions& options) {
  if (const auto* ids = std::get_if<IdOptions>(&options.data)) CheckTrainingIds(*ids);
  LOG(WARNING) << "--data_split=own: launch gives every trainer the same files, so each trains on "
                  "all rows; --data_split=shared divides them";
}

void Launch(const Operands& /*operands*/) {
  CheckFlagRange("pservers", 1, kMostProcesses);
  CheckFlagRange("trainers", 1, kMostProcesses);
  CheckFlagRange("readers", 0, kMostProcesses);
  CheckFlagRange("max_restarts", 0, INT32_MAX);
  CheckProcessFlags();
  PartitionByDefault();
  const TrainOptions options =
      TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
  if (!FlagGiven("pservers")) FLAGS_pservers = static_cast<int>(options.trainer.strategy.clusters);
  if (FLAGS_trainers > 1 || FLAGS_readers > 0 || options.federation) {
    RefusePipes(options);
    const bool same_rows = FLAGS_trainers > 1 && !options.partition && !NamesTrainers(options);
    if (options.trainer.split == DataSplit::kOwn && same_rows) CheckOwnSplit(options);
  }
  // The summary may lie in the model's folder, and its place is tried before trainer 0 makes that.
  if (!options.summary.empty()) SystemDisk().MakeFolder(options.model_dir);
  FlagNames passed_on = AllOf({TrainFlags(), ProcessFlags(), {"allow_insecure"}});
  std::erase(passed_on, "summary");
  RunLocalJob({.pservers = FLAGS_pservers,
               .trainers = FLAGS_trainers,
               .has_scheduler = options.federation.has_value(),
               .readers = FLAGS_readers,
               .train_flags = GivenFlags(passed_on),
               .summary = FLAGS_summary,
               .has_snapshots = options.local_snapshots.enabled(),
               .trainers_rejoin = options.trainer.strategy.rejoins() || options.federation,
               .max_restarts = FLAGS_max_restarts,
               .first_metrics = MetricsAddressFromFlags()});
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
