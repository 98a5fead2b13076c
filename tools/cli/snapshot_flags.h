// The flags that say where snapshots go, and how often.
#ifndef TOOLS_CLI_SNAPSHOT_FLAGS_H_
#define TOOLS_CLI_SNAPSHOT_FLAGS_H_

#include "ps/snapshot/command.h"
#include "tools/cli/command.h"

namespace rowhouse {

FlagNames SnapshotFlags();

// Checks them. Each process has a folder of its own in --snapshot_dir, named as ROLE_INDEX.
SnapshotPlan SnapshotPlanFromFlags(std::string_view role, uint32_t index);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SNAPSHOT_FLAGS_H_
