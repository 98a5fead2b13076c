#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/flag_groups.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/rank.h"
#include "tools/engine/environment.h"
#include "tools/launch/port.h"
#include "worker/job/cluster.h"
#include "worker/job/outputs.h"
#include "worker/job/roles.h"
#include "worker/job/train.h"

namespace rowhouse {
namespace {

OptionNames AllTrainFlags() {
  return AllOf({TrainFlags(),
                Tagged(JobConfig::kPlacement),
                {"metrics_endpoint", "job"},
                Tagged(JobConfig::kCounts | JobConfig::kProcess)});
}

// For a node that its scheduler may make a server.
Endpoint WhereToServe(const CommandFlags& flags, std::optional<ReservedPort>& port) {
  Endpoint own = OwnEndpointAmong(flags, EndpointsIn(flags.endpoints));
  if (flags.current_endpoint.given()) return own;
  if (IsLoopback(Resolve(EndpointIn(flags.scheduler_endpoint))))
    return ParseEndpoint(port.emplace().endpoint());
  return {HostName(), own.port};
}

void RunTrain(CommandFlags& flags, const Operands& /*operands*/) {
  if (const std::unique_ptr<Engine> engine = EngineOf(flags)) {
    const std::vector<Settings> places = PlacesFromEngine(flags, *engine);
    if (places.size() > 1) return RunInPlaces(flags, places, AllTrainFlags());
    for (const auto& [name, value] : places.front()) flags.every[name].Parse(value);
  }
  TakeFlagsFromJobAndEnvironment(flags);
  CheckOutputFile(flags.summary);
  Console console(flags);
  std::optional<ReservedPort> port;
  if (RoleOf(flags) == Role::kAuto) RequestRole(flags, WhereToServe(flags, port));
  Train(flags, console);
  if (RoleOf(flags) != Role::kServer && RoleOf(flags) != Role::kReader)
    PrintLine("finish training");
}

}  // namespace

Command TrainCommand() {
  return {.name = "train",
          .summary = "Train a model, alone or as one process of a job",
          .usage = "[FLAGS]",
          .example = "--input=train.csv --test_input=test.csv --model_dir=model",
          .flags = AllTrainFlags(),
          .run = RunTrain};
}

}  // namespace rowhouse
