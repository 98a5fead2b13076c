// The help texts.
#ifndef TOOLS_CLI_HELP_H_
#define TOOLS_CLI_HELP_H_

#include <span>
#include <string>

#include "tools/cli/command.h"

namespace rowhouse {

// One line for each command. The first is the default.
std::string Overview(std::span<const Command> commands);

// A command's usage, its flags with their defaults, and an example.
std::string Help(const Command& command);

}  // namespace rowhouse

#endif  // TOOLS_CLI_HELP_H_
