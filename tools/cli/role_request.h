// --role=auto: the scheduler gives a node its role and flags.
#ifndef TOOLS_CLI_ROLE_REQUEST_H_
#define TOOLS_CLI_ROLE_REQUEST_H_

#include <optional>

#include "tools/launch/port.h"
#include "worker/federated/role_assigner.h"

namespace rowhouse {

// What the scheduler's flags say that nodes are to be told.
RoleAssigner RoleAssignerFromFlags();

// Sets the flags that this node was not given itself. `port` may come to hold the one that it
// serves on.
void TakeFlagsFromScheduler(std::optional<ReservedPort>& port);

}  // namespace rowhouse

#endif  // TOOLS_CLI_ROLE_REQUEST_H_
