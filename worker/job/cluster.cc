#include "worker/job/cluster.h"

#include <glog/logging.h>

#include <algorithm>
#include <cstdlib>

#include "ps/base/fail.h"
#include "ps/table/table_set.h"
#include "ps/wire/zmq_transport.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

template <typename Parser>
auto ParseOption(const AnyOption& option, const Parser& parse) {
  try {
    return parse(option.text());
  } catch (const InputError& error) {
    Fail<InputError>("${}: {}", option.name(), error.what());
  }
}

// Servers on loopback have one machine. Only those of `launch` are known to have one cgroup too.
MemorySharers SharersAmong(const std::vector<Endpoint>& servers) {
  const auto here = std::ranges::count_if(servers, [](const Endpoint& server) {
    return IsLoopback(server) || server.host == "localhost";
  });
  const char* launched = std::getenv(kLaunchedServersVariable);
  return {
      .machine = std::max<uint32_t>(1, here),
      .cgroup = launched != nullptr ? static_cast<uint32_t>(std::max(1, std::atoi(launched))) : 1};
}

// Debian and Ubuntu give a machine's own name the address 127.0.1.1, which no other machine
// reaches.
bool IsLoopbackByAccident(const Endpoint& named, const Endpoint& address) {
  const auto has = [&](const char* part) { return named.host.find(part) != std::string::npos; };
  const bool is_name = !named.is_ipv6() && !IsLoopback(named);
  return is_name && IsLoopback(address) && !has("localhost") && !has("loopback");
}

Endpoint AddressFor(const JobConfig& config, const Endpoint& wanted) {
  if (!config.bind->empty()) {
    return Resolve(ParseOption(config.bind, [&](const std::string& text) {
      const bool has_port = text.find(':') != std::string::npos && !text.ends_with(']');
      return ParseEndpoint(has_port ? text : fmt::format("{}:{}", text, wanted.port));
    }));
  }
  Endpoint address = Resolve(wanted);
  if (!IsLoopbackByAccident(wanted, address)) return address;
  if (!KeyDirOf(config).empty()) return {address.is_ipv6() ? "::" : "0.0.0.0", address.port};
  LOG(WARNING) << Spell(
      "{} is {} here, which no other machine reaches; for those give $key_dir, or else "
      "$bind=0.0.0.0 with $allow_insecure",
      wanted.host, address.host);
  return address;
}

}  // namespace

Role RoleOf(const JobConfig& config) {
  config.all.Check(AllOf({config.all.Tagged(JobConfig::kProcess), {"trainers"}}));
  if (*config.trainer_id < 0 || *config.trainer_id >= *config.trainers)
    config.trainer_id.Refuse(Spell("must be at least 0, and below $trainers={}", *config.trainers));
  const auto role = static_cast<Role>(config.role.Choice());
  const bool local = config.is_local.given() ? *config.is_local : !config.role.given();
  if (local && role == Role::kAuto)
    config.role.Refuse(Spell("a local run has no role to find; leave out $is_local"));
  return local ? Role::kLocal : role;
}

Endpoint EndpointIn(const AnyOption& option) { return ParseOption(option, ParseEndpoint); }

std::vector<Endpoint> EndpointsIn(const AnyOption& option) {
  std::vector<Endpoint> endpoints = ParseOption(option, ParseEndpoints);
  if (endpoints.size() > kMostServers)
    Fail<InputError>("${}: over {} addresses", option.name(), kMostServers);
  return endpoints;
}

std::vector<Endpoint> ReadersOf(const JobConfig& config) {
  return config.reader_endpoints.given() ? EndpointsIn(config.reader_endpoints)
                                         : std::vector<Endpoint>();
}

Endpoint OwnEndpointAmong(const JobConfig& config, const std::vector<Endpoint>& all) {
  return all.size() == 1 && !config.current_endpoint.given() ? all[0]
                                                             : EndpointIn(config.current_endpoint);
}

uint32_t OwnIndexIn(const JobConfig& config, const AnyOption& list) {
  const std::vector<Endpoint> all = EndpointsIn(list);
  const auto own = std::ranges::find(all, OwnEndpointAmong(config, all));
  if (own == all.end())
    config.current_endpoint.Refuse(
        Spell("it is not in ${}={}; spell it as there", list.name(), list.text()));
  return own - all.begin();
}

Path KeyDirOf(const JobConfig& config) {
  // An unset shell variable must not turn the keys off.
  if (config.key_dir.given()) config.key_dir.CheckNotEmpty();
  return *config.key_dir;
}

std::optional<ClientKeys> ClientKeysOf(const JobConfig& config, ClientKeys (*read)(const Path&)) {
  return KeyDirOf(config).empty() ? std::nullopt : std::optional(read(*config.key_dir));
}

SessionOptions TrainerSessionOf(const JobConfig& config) {
  return {.servers = EndpointsIn(config.endpoints),
          .client = static_cast<uint64_t>(*config.trainer_id),
          .trainers = static_cast<uint32_t>(*config.trainers),
          .timeout = FromSeconds(*config.timeout_secs),
          .startup_timeout = FromSeconds(*config.startup_timeout_secs),
          .keys = ClientKeysOf(config),
          .shared_memory = *config.shared_memory};
}

ShardOptions ShardOptionsOf(const JobConfig& config) {
  const std::vector<Endpoint> servers = EndpointsIn(config.endpoints);
  const uint32_t index = OwnIndexIn(config, config.endpoints);
  return {.shard = {index, static_cast<uint32_t>(servers.size())},
          .trainers = static_cast<uint32_t>(*config.trainers),
          .timeout = FromSeconds(*config.timeout_secs),
          .startup_timeout = FromSeconds(*config.startup_timeout_secs),
          .memory_limit = TableMemoryLimit(SharersAmong(servers)),
          .tier = TierOptionsOf(config, index),
          .threads = static_cast<uint32_t>(*config.threads),
          .snapshots = SnapshotPlanOf(config, "server", index),
          .shared_memory = *config.shared_memory};
}

bool AllowsInsecure(const JobConfig& config) {
  const char* variable = std::getenv("ROWHOUSE_ALLOW_INSECURE");
  return config.allow_insecure.given() || variable == nullptr ? *config.allow_insecure
                                                              : std::string_view(variable) == "1";
}

void CheckMayListen(const JobConfig& config, const Endpoint& address, std::string_view harm) {
  if (IsLoopback(address) || !KeyDirOf(config).empty() || AllowsInsecure(config)) return;
  Fail<InputError>(
      "{} is beyond loopback, where anyone who reaches the port could {}; "
      "make keys with `rowhouse keygen` and give $key_dir, or on a trusted network give "
      "$allow_insecure or set ROWHOUSE_ALLOW_INSECURE=1",
      address.ToString(), harm);
}

OpenPort ListenFor(const JobConfig& config, const Endpoint& wanted, ReadOnlyKeys read_only) {
  const Endpoint address = AddressFor(config, wanted);
  CheckMayListen(config, address,
                 *config.role == "reader" ? "read the data" : "read and change the tables");
  std::optional<ServerKeys> keys;
  if (!KeyDirOf(config).empty()) keys = ReadServerKeys(*config.key_dir);
  if (keys && read_only == ReadOnlyKeys::kRefused) keys->read_only.clear();
  return {address, Listen(address, keys)};
}

void NoteUnknownHosts(const JobConfig& config, const std::vector<Endpoint>& peers) {
  for (const Endpoint& peer : peers) {
    if (const std::optional<std::string> error = ResolverError(peer)) {
      LOG(INFO) << fmt::format("waiting up to {} s for {}: {}", *config.startup_timeout_secs,
                               peer.ToString(), *error);
    }
  }
}

}  // namespace rowhouse
