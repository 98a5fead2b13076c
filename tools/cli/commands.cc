#include "tools/cli/commands.h"

namespace rowhouse {

std::vector<Command> AllCommands() {
  return {TrainCommand(),     LaunchCommand(),  SimulateCommand(), PrepareCommand(),
          PartitionCommand(), InferCommand(),   PredictCommand(),  ExportCommand(),
          ServeCommand(),     PromoteCommand(), RedealCommand(),   JobCommand(),
          KeygenCommand(),    InspectCommand(), BenchCommand(),    DemoCommand()};
}

}  // namespace rowhouse
