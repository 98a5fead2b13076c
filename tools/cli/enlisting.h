// --role=auto: the scheduler gives a node its role and flags.
#ifndef TOOLS_CLI_ENLISTING_H_
#define TOOLS_CLI_ENLISTING_H_

#include <optional>

#include "tools/launch/port.h"
#include "worker/federated/recruiter.h"

namespace rowhouse {

// What the scheduler's flags say that nodes are to be told.
Recruiter RecruiterFromFlags();

// Sets the flags that this node was not given itself. `port` may come to hold the one that it
// serves on.
void TakeFlagsFromScheduler(std::optional<ReservedPort>& port);

}  // namespace rowhouse

#endif  // TOOLS_CLI_ENLISTING_H_
