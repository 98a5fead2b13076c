// The subcommands. Each is defined in NAME_command.cc and listed in commands.cc.
#ifndef TOOLS_CLI_COMMANDS_H_
#define TOOLS_CLI_COMMANDS_H_

#include <vector>

#include "tools/cli/command.h"

namespace rowhouse {

// The first is the default.
std::vector<Command> AllCommands();

Command TrainCommand();
Command LaunchCommand();
Command SimulateCommand();
Command PrepareCommand();
Command PartitionCommand();
Command InferCommand();
Command PredictCommand();
Command ExportCommand();
Command ServeCommand();
Command PromoteCommand();
Command RedealCommand();
Command JobCommand();
Command KeygenCommand();
Command InspectCommand();
Command BenchCommand();
Command DemoCommand();

}  // namespace rowhouse

#endif  // TOOLS_CLI_COMMANDS_H_
