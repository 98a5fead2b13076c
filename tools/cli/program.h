// What surrounds every command: the working folder, logs, signals, errors and the exit status.
#ifndef TOOLS_CLI_PROGRAM_H_
#define TOOLS_CLI_PROGRAM_H_

#include <span>
#include <string_view>

#include "tools/cli/command.h"

namespace rowhouse {

// Runs the command that the arguments name and returns the exit status: 0 when done, 2 for wrong
// flags or input, 1 for anything else. A failure is one line on stderr, "rowhouse: CAUSE".
int RunProgram(std::span<const Command> commands, std::span<const std::string_view> arguments);

}  // namespace rowhouse

#endif  // TOOLS_CLI_PROGRAM_H_
