// The flags that place a process in a cluster.
#ifndef TOOLS_CLI_CLUSTER_FLAGS_H_
#define TOOLS_CLI_CLUSTER_FLAGS_H_

#include <gflags/gflags_declare.h>

#include "ps/client/options.h"
#include "ps/server/options.h"
#include "ps/wire/keys.h"
#include "tools/cli/command.h"

DECLARE_int32(trainers);
DECLARE_int32(threads);
DECLARE_int32(readers);
DECLARE_int32(max_restarts);
DECLARE_double(timeout_secs);
DECLARE_double(startup_timeout_secs);

namespace rowhouse {

// Who and where a process is, which `launch` decides for each: all but --trainers.
FlagNames PlacementFlags();

// Threads, timeouts and keys, which `launch` passes on to every process.
FlagNames ProcessFlags();
void CheckProcessFlags();

enum class Role : uint8_t { kServer, kTrainer, kScheduler, kReader, kAuto, kLocal };

// Also checks the ranges of all these flags.
Role RoleFromFlags();

Endpoint EndpointInFlag(std::string_view name);

std::vector<Endpoint> ServersFromFlags();
// None without --reader_endpoints.
std::vector<Endpoint> ReadersFromFlags();

// That of --current_endpoint, or else the only one.
Endpoint OwnEndpointAmong(const std::vector<Endpoint>& all);

// This server's, this reader's, and the scheduler's.
Endpoint OwnEndpoint();
Endpoint OwnReaderEndpoint();
Endpoint SchedulerEndpoint();

SessionOptions TrainerSessionFromFlags();
ShardOptions ShardOptionsFromFlags();

// Empty, and nothing, without --key_dir.
Path KeyDirFromFlags();
std::optional<ClientKeys> ClientKeysFromFlags();
// Those with which a trainer calls its scheduler, and its readers.
std::optional<ClientKeys> SchedulerKeysFromFlags();
std::optional<ClientKeys> ReaderKeysFromFlags();
std::optional<ServerKeys> ServerKeysFromFlags();

// Where to listen for `wanted`, resolved. Refuses an address beyond loopback, unless there are keys
// or the user has allowed it.
Endpoint ListeningAddressFromFlags(Endpoint wanted);

// That of --metrics_endpoint, if any, resolved and under the same rule.
std::optional<Endpoint> MetricsAddressFromFlags();
// Serves there until the process ends. Call it once, before anything that takes long.
void ServeMetricsFromFlags();

// Says at once which of these names have no address. They are still waited for, since the name of a
// pod may come late.
void NoteUnknownHosts(const std::vector<Endpoint>& peers);

}  // namespace rowhouse

#endif  // TOOLS_CLI_CLUSTER_FLAGS_H_
