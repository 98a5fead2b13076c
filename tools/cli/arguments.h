// Parsing the command line.
#ifndef TOOLS_CLI_ARGUMENTS_H_
#define TOOLS_CLI_ARGUMENTS_H_

#include <span>
#include <string_view>

#include "tools/cli/command.h"

namespace rowhouse {

// What a command line asks for.
struct Invocation {
  // Null only for help on the whole program.
  const Command* command = nullptr;
  bool help = false;
  Operands operands = {};
};

// Finds the command, of which the first is the default, and sets its flags. Flags are `--a=b` or
// `--a b`, a switch needs no value, and `--` ends them. Throws InputError.
Invocation ParseArguments(std::span<const Command> commands,
                          std::span<const std::string_view> arguments, OptionIndex& flags);

}  // namespace rowhouse

#endif  // TOOLS_CLI_ARGUMENTS_H_
