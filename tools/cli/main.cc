#include <string_view>
#include <vector>

#include "tools/cli/commands.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  // The first is the default.
  const std::vector<rowhouse::Command> commands = {
      rowhouse::TrainCommand(),   rowhouse::LaunchCommand(),    rowhouse::SimulateCommand(),
      rowhouse::PrepareCommand(), rowhouse::PartitionCommand(), rowhouse::InferCommand(),
      rowhouse::PredictCommand(), rowhouse::ExportCommand(),    rowhouse::ServeCommand(),
      rowhouse::RedealCommand(),  rowhouse::JobCommand(),       rowhouse::KeygenCommand(),
      rowhouse::InspectCommand(), rowhouse::BenchCommand(),     rowhouse::DemoCommand(),
  };
  return rowhouse::RunProgram(commands, std::vector<std::string_view>(argv + 1, argv + argc));
}
