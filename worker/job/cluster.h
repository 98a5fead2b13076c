// Where the processes of a job listen, how they reach each other, and with which keys.
#ifndef WORKER_JOB_CLUSTER_H_
#define WORKER_JOB_CLUSTER_H_

#include <memory>

#include "ps/client/options.h"
#include "ps/server/options.h"
#include "ps/wire/transport.h"
#include "worker/job/callbacks.h"
#include "worker/job/config.h"

namespace rowhouse {

// In the environment of a launched job: the number of its servers, which share one memory limit.
inline constexpr const char* kLaunchedServersVariable = "ROWHOUSE_LAUNCHED_SERVERS";

// Also checks the settings that place a process.
Role RoleOf(const JobConfig& config);

// These name the option in their errors.
Endpoint EndpointIn(const AnyOption& option);
std::vector<Endpoint> EndpointsIn(const AnyOption& option);
// None unless "reader_endpoints" is given.
std::vector<Endpoint> ReadersOf(const JobConfig& config);
// That of "current_endpoint", or else the only one.
Endpoint OwnEndpointAmong(const JobConfig& config, const std::vector<Endpoint>& all);
// Its position in the list of that option.
uint32_t OwnIndexIn(const JobConfig& config, const AnyOption& list);

// Empty, and nothing, without "key_dir".
Path KeyDirOf(const JobConfig& config);
std::optional<ClientKeys> ClientKeysOf(const JobConfig& config,
                                       ClientKeys (*read)(const Path&) = ReadClientKeys);

SessionOptions TrainerSessionOf(const JobConfig& config);
ShardOptions ShardOptionsOf(const JobConfig& config);

// By the setting, or else by the environment.
bool AllowsInsecure(const JobConfig& config);
// Refuses an address beyond loopback, where a stranger could do `harm`, unless there are keys or
// the user has allowed it.
void CheckMayListen(const JobConfig& config, const Endpoint& address, std::string_view harm);

// Only a standalone server can hold a client to reading.
enum class ReadOnlyKeys : uint8_t { kRefused, kAdmitted };

struct OpenPort {
  Endpoint address;
  std::unique_ptr<Transport> transport;
};

// Listens for those who call `wanted`: there, or where "bind" says. Calls CheckMayListen.
OpenPort ListenFor(const JobConfig& config, const Endpoint& wanted,
                   ReadOnlyKeys read_only = ReadOnlyKeys::kRefused);

// Says at once which of these names have no address. They are still waited for, since the name of a
// pod may come late.
void NoteUnknownHosts(const JobConfig& config, const std::vector<Endpoint>& peers);

}  // namespace rowhouse

#endif  // WORKER_JOB_CLUSTER_H_
