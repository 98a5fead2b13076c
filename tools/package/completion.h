// Scripts with which a shell completes commands and flags; values and operands are completed as
// files. The first command is the default.
#ifndef TOOLS_PACKAGE_COMPLETION_H_
#define TOOLS_PACKAGE_COMPLETION_H_

#include <span>
#include <string>

#include "tools/cli/command.h"

namespace rowhouse {

std::string BashCompletion(std::span<const Command> commands);
std::string ZshCompletion(std::span<const Command> commands);

}  // namespace rowhouse

#endif  // TOOLS_PACKAGE_COMPLETION_H_
