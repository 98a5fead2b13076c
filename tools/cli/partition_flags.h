// The flags that say how one data set is dealt to clients.
#ifndef TOOLS_CLI_PARTITION_FLAGS_H_
#define TOOLS_CLI_PARTITION_FLAGS_H_

#include "tools/cli/command.h"
#include "worker/data/partition.h"

namespace rowhouse {

// Without --seed, on which --partition_seed falls back.
FlagNames PartitionFlags();

// Warns of a flag that the kind does not use.
PartitionOptions PartitionFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_PARTITION_FLAGS_H_
