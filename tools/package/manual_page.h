#ifndef TOOLS_PACKAGE_MANUAL_PAGE_H_
#define TOOLS_PACKAGE_MANUAL_PAGE_H_

#include <span>
#include <string>

#include "tools/cli/command.h"

namespace rowhouse {

// rowhouse(1), in roff. The first command is the default.
std::string ManualPage(std::span<const Command> commands);

}  // namespace rowhouse

#endif  // TOOLS_PACKAGE_MANUAL_PAGE_H_
