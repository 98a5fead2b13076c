// What surrounds every command: the working folder, logs, signals, errors and the exit status.
#ifndef TOOLS_CLI_PROGRAM_H_
#define TOOLS_CLI_PROGRAM_H_

#include <string_view>
#include <vector>

namespace rowhouse {

// Runs the command that the arguments name and returns the exit status: 0 when done, 2 for wrong
// flags or input, 1 for anything else. A failure is one line on stderr, "rowhouse: CAUSE".
int RunProgram(const std::vector<std::string_view>& arguments);

}  // namespace rowhouse

#endif  // TOOLS_CLI_PROGRAM_H_
