// The help texts.
#ifndef TOOLS_CLI_HELP_H_
#define TOOLS_CLI_HELP_H_

#include <span>
#include <string>
#include <string_view>

#include "tools/cli/command.h"

namespace rowhouse {

// "--name=default", or "--name" if the default is empty.
std::string FlagWithDefault(const AnyOption& flag);

// "rowhouse NAME ARGUMENTS".
std::string CommandLine(const Command& command, std::string_view arguments);

// One line for each command. The first is the default.
std::string Overview(std::span<const Command> commands);

// A command's usage, its flags with their defaults, and an example.
std::string Help(const Command& command, const OptionIndex& defaults);

}  // namespace rowhouse

#endif  // TOOLS_CLI_HELP_H_
