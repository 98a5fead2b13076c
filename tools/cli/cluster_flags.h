// The flags that place a process in a cluster.
#ifndef TOOLS_CLI_CLUSTER_FLAGS_H_
#define TOOLS_CLI_CLUSTER_FLAGS_H_

#include <gflags/gflags_declare.h>

#include "ps/client/options.h"
#include "ps/server/options.h"
#include "tools/cli/command.h"

DECLARE_int32(trainers);
DECLARE_int32(threads);
DECLARE_double(timeout_secs);

namespace rowhouse {

// Who and where a process is, which `launch` decides for each: all but --trainers.
FlagNames PlacementFlags();

// Threads and timeouts, which `launch` passes on to every process.
FlagNames ProcessFlags();
void CheckProcessFlags();

enum class Role : uint8_t { kLocal, kServer, kTrainer };

// Also checks the ranges of all these flags.
Role RoleFromFlags();

SessionOptions TrainerSessionFromFlags();
ShardOptions ShardOptionsFromFlags();

// Resolved. Refuses an address beyond loopback, unless the user has allowed that.
Endpoint ListeningAddressFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_CLUSTER_FLAGS_H_
