#include "ps/server/serve.h"
#include "ps/wire/zmq_transport.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/snapshot_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/run_trainer.h"

namespace rowhouse {
namespace {

void RunServer() {
  ShardOptions options = ShardOptionsFromFlags();
  options.job = GivenTableSettings();
  const Endpoint address = ListeningAddressFromFlags();
  const std::unique_ptr<Transport> transport = Listen(address, ServerKeysFromFlags());
  Serve(options, *transport,
        {.on_ready = [] { PrintLine("run distribute training\nrun pserver"); }});
}

TrainOptions OptionsFor(Role role) {
  TrainOptions options = TrainOptionsFromFlags();
  options.threads = FLAGS_threads;
  if (role == Role::kTrainer) {
    const SessionOptions& session = options.servers.emplace(TrainerSessionFromFlags());
    options.trainer.team = {session.trainers, static_cast<uint32_t>(session.client)};
    if (auto* ids = std::get_if<IdOptions>(&options.data)) {
      ids->is_part = options.trainer.split == DataSplit::kOwn && session.trainers > 1;
    }
  }
  options.trainer.recovery.snapshots =
      SnapshotPlanFromFlags("trainer", options.trainer.team.member);
  return options;
}

void Train(const Operands& /*operands*/) {
  const Role role = RoleFromFlags();
  TrainOptions options = OptionsFor(role);
  if (role == Role::kServer) return RunServer();
  if (PresetIsAuto()) {
    options.with_defaults = [role](const Settings& defaults) {
      SetFlagDefaults(defaults);
      return OptionsFor(role);
    };
  }
  if (options.trainer.team.member == 0) WarnOfIdleFlags();
  PrintLine(options.servers ? "run distribute training\nrun trainer" : "run local training");
  RunTrainer(options);
}

}  // namespace

Command TrainCommand() {
  return {.name = "train",
          .summary = "Train a tagger, alone or as one server or trainer of a job",
          .usage = "[FLAGS]",
          .example = "--input=train.csv --test_input=test.csv --model_dir=model",
          .flags = AllOf({TrainFlags(), PlacementFlags(), {"trainers"}, ProcessFlags()}),
          .run = Train};
}

}  // namespace rowhouse
