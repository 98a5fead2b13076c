#include "tools/cli/cluster_flags.h"

#include <glog/logging.h>

#include <algorithm>
#include <cstdlib>

#include "ps/base/fail.h"
#include "ps/table/table_set.h"
#include "ps/wire/limits.h"
#include "tools/cli/flags.h"
#include "tools/cli/snapshot_flags.h"
#include "tools/launch/convention.h"
#include "tools/metrics/endpoint.h"

DEFINE_bool(is_local, true, "1 trains in this process alone; --role without it means 0");
DEFINE_string(role, "pserver",
              "pserver, trainer, scheduler or reader; or auto, to be given one by mpirun, srun, an "
              "Indexed Job, Paddle's launcher or the scheduler");
DEFINE_string(endpoints, "127.0.0.1:6000", "every server's host:port, with commas");
DEFINE_string(current_endpoint, "127.0.0.1:6000",
              "which endpoint this server or reader is, if there are several");
DEFINE_string(scheduler_endpoint, "127.0.0.1:9091", "the host:port of a federated job's scheduler");
DEFINE_string(reader_endpoints, "",
              "every reader's host:port, with commas; trainers then open no data");
DEFINE_int32(readers, 0,
             "the number of readers, which open the data and send the trainers batches");
DEFINE_string(bind, "", "the host or host:port to listen on, if not that of --current_endpoint");
DEFINE_string(metrics_endpoint, "",
              "a host:port on which to serve /metrics and /healthz over HTTP");
DEFINE_string(key_dir, "", "a folder of keys, which encrypt all traffic and admit listed clients");
DEFINE_bool(allow_insecure, false, "listen beyond loopback without keys, open to all who reach it");
DEFINE_int32(trainer_id, 0,
             "this trainer's number, from 0; with --job, also a server's or reader's");
DEFINE_int32(trainers, 1, "the number of trainers");
DEFINE_double(timeout_secs, 60, "the silence after which a process counts as dead (inspect: 3)");
DEFINE_double(startup_timeout_secs, 600, "how long to wait for the other processes to start");
DEFINE_int32(max_restarts, 10, "how many killed processes to restart, where the job can go on");
DEFINE_int32(threads, 1, "the threads that each server or trainer computes on");

namespace rowhouse {
namespace {

// Names the flag in the parser's error.
template <typename Parser>
auto ParseFlag(std::string_view name, const Parser& parse) {
  try {
    return parse(FlagInfo(name).current_value);
  } catch (const InputError& error) {
    Fail<InputError>("--{}: {}", name, error.what());
  }
}

bool InsecureAllowed() {
  const char* variable = std::getenv("ROWHOUSE_ALLOW_INSECURE");
  if (FlagGiven("allow_insecure") || variable == nullptr) return FLAGS_allow_insecure;
  return std::string_view(variable) == "1";
}

// Refuses an address beyond loopback, where a stranger could do `harm`, unless that was meant.
Endpoint Guarded(Endpoint address, std::string_view harm) {
  if (IsLoopback(address) || !KeyDirFromFlags().empty() || InsecureAllowed()) return address;
  Fail<InputError>(
      "{} is beyond loopback, where anyone who reaches the port could {}; "
      "make keys with `rowhouse keygen` and give --key_dir, or on a trusted network give "
      "--allow_insecure or set ROWHOUSE_ALLOW_INSECURE=1",
      address.ToString(), harm);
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

}  // namespace

Endpoint EndpointInFlag(std::string_view name) { return ParseFlag(name, ParseEndpoint); }

std::vector<Endpoint> ServersFromFlags() {
  std::vector<Endpoint> servers = ParseFlag("endpoints", ParseEndpoints);
  if (servers.size() > kMostServers) Fail<InputError>("--endpoints: over {} servers", kMostServers);
  return servers;
}

std::vector<Endpoint> ReadersFromFlags() {
  if (!FlagGiven("reader_endpoints")) return {};
  std::vector<Endpoint> readers = ParseFlag("reader_endpoints", ParseEndpoints);
  if (readers.size() > kMostServers)
    Fail<InputError>("--reader_endpoints: over {} readers", kMostServers);
  return readers;
}

Endpoint OwnEndpointAmong(const std::vector<Endpoint>& all) {
  if (all.size() == 1 && !FlagGiven("current_endpoint")) return all[0];
  return EndpointInFlag("current_endpoint");
}

Endpoint OwnEndpoint() { return OwnEndpointAmong(ServersFromFlags()); }

Endpoint OwnReaderEndpoint() {
  CheckFlagNotEmpty("reader_endpoints");
  const std::vector<Endpoint> readers = ReadersFromFlags();
  Endpoint own = OwnEndpointAmong(readers);
  if (std::ranges::count(readers, own) == 0) {
    RefuseFlag("current_endpoint",
               fmt::format("it is not in --reader_endpoints={}; spell it as there",
                           FLAGS_reader_endpoints));
  }
  return own;
}

Endpoint SchedulerEndpoint() { return EndpointInFlag("scheduler_endpoint"); }

FlagNames PlacementFlags() {
  return {"is_local", "role",           "endpoints",  "current_endpoint", "scheduler_endpoint",
          "bind",     "allow_insecure", "trainer_id", "reader_endpoints", "metrics_endpoint"};
}

FlagNames ProcessFlags() { return {"threads", "timeout_secs", "startup_timeout_secs", "key_dir"}; }

void CheckProcessFlags() {
  constexpr double kLongestWait = 1'000'000;
  constexpr int kMostThreads = 256;
  CheckFlagRange("timeout_secs", 0.1, kLongestWait);
  CheckFlagRange("startup_timeout_secs", 0.1, kLongestWait);
  CheckFlagRange("threads", 1, kMostThreads);
}

Role RoleFromFlags() {
  CheckProcessFlags();
  CheckFlagRange("trainers", 1, kLargestGroup);
  if (FLAGS_trainer_id < 0 || FLAGS_trainer_id >= FLAGS_trainers) {
    RefuseFlag("trainer_id",
               fmt::format("must be at least 0, and below --trainers={}", FLAGS_trainers));
  }
  const size_t choice =
      CheckFlagChoice("role", {"pserver", "trainer", "scheduler", "reader", "auto"});
  const bool local = FlagGiven("is_local") ? FLAGS_is_local : !FlagGiven("role");
  const bool names_peers = FlagGiven("endpoints") || FlagGiven("pservers") || FLAGS_trainers > 1;
  if (local && FLAGS_role == "auto")
    RefuseFlag("role", "a local run has no role to find; leave out --is_local");
  if (local && !FlagGiven("is_local") && names_peers &&
      FlagInfo("strategy").current_value != "fedavg") {
    LOG(WARNING) << "training locally, and alone: give --role to join a job, which under mpirun or "
                    "srun is --role=auto, or use `launch`";
  }
  return local ? Role::kLocal : static_cast<Role>(choice);
}

SessionOptions TrainerSessionFromFlags() {
  return {.servers = ServersFromFlags(),
          .client = static_cast<uint64_t>(FLAGS_trainer_id),
          .trainers = static_cast<uint32_t>(FLAGS_trainers),
          .timeout = FromSeconds(FLAGS_timeout_secs),
          .startup_timeout = FromSeconds(FLAGS_startup_timeout_secs),
          .keys = ClientKeysFromFlags()};
}

ShardOptions ShardOptionsFromFlags() {
  const std::vector<Endpoint> servers = ServersFromFlags();
  const auto own = std::find(servers.begin(), servers.end(), OwnEndpoint());
  if (own == servers.end()) {
    RefuseFlag("current_endpoint",
               fmt::format("it is not in --endpoints={}; spell it as there", FLAGS_endpoints));
  }
  const auto index = static_cast<uint32_t>(own - servers.begin());
  return {.shard = {index, static_cast<uint32_t>(servers.size())},
          .trainers = static_cast<uint32_t>(FLAGS_trainers),
          .timeout = FromSeconds(FLAGS_timeout_secs),
          .startup_timeout = FromSeconds(FLAGS_startup_timeout_secs),
          .memory_limit = TableMemoryLimit(SharersAmong(servers)),
          .threads = static_cast<uint32_t>(FLAGS_threads),
          .snapshots = SnapshotPlanFromFlags("server", index)};
}

Path KeyDirFromFlags() {
  // An unset shell variable must not turn the keys off.
  if (FlagGiven("key_dir")) CheckFlagNotEmpty("key_dir");
  return FLAGS_key_dir;
}

std::optional<ClientKeys> ClientKeysFromFlags() {
  if (KeyDirFromFlags().empty()) return std::nullopt;
  return ReadClientKeys(FLAGS_key_dir);
}

std::optional<ClientKeys> SchedulerKeysFromFlags() {
  if (KeyDirFromFlags().empty()) return std::nullopt;
  return ReadKeysForScheduler(FLAGS_key_dir);
}

std::optional<ClientKeys> ReaderKeysFromFlags() {
  if (KeyDirFromFlags().empty()) return std::nullopt;
  return ReadKeysForReaders(FLAGS_key_dir);
}

std::optional<ServerKeys> ServerKeysFromFlags() {
  if (KeyDirFromFlags().empty()) return std::nullopt;
  return ReadServerKeys(FLAGS_key_dir);
}

Endpoint ListeningAddressFromFlags(Endpoint wanted) {
  if (!FLAGS_bind.empty()) {
    wanted = ParseFlag("bind", [&](const std::string& text) {
      const bool has_port = text.find(':') != std::string::npos && !text.ends_with(']');
      return ParseEndpoint(has_port ? text : fmt::format("{}:{}", text, wanted.port));
    });
  }
  Endpoint address = Resolve(wanted);
  if (FLAGS_bind.empty() && IsLoopbackByAccident(wanted, address)) {
    if (!KeyDirFromFlags().empty()) return {address.is_ipv6() ? "::" : "0.0.0.0", address.port};
    LOG(WARNING) << fmt::format(
        "{} is {} here, which no other machine reaches; for those give --key_dir, or else "
        "--bind=0.0.0.0 with --allow_insecure",
        wanted.host, address.host);
  }
  return Guarded(address, FLAGS_role == "reader" ? "read the data" : "read and change the tables");
}

void NoteUnknownHosts(const std::vector<Endpoint>& peers) {
  for (const Endpoint& peer : peers) {
    const std::optional<std::string> error = ResolverError(peer);
    if (!error) continue;
    LOG(INFO) << fmt::format("waiting up to {} s for {}: {}", FLAGS_startup_timeout_secs,
                             peer.ToString(), *error);
  }
}

std::optional<Endpoint> MetricsAddressFromFlags() {
  if (FLAGS_metrics_endpoint.empty()) return std::nullopt;
  return ParseFlag("metrics_endpoint", [](const std::string& text) {
    return Guarded(Resolve(ParseEndpoint(text)), "read the metrics");
  });
}

void ServeMetricsFromFlags() {
  const std::optional<Endpoint> address = MetricsAddressFromFlags();
  if (!address) return;
  ParseFlag("metrics_endpoint",
            [&](const std::string& /*text*/) { ServeMetrics(*address, StartProcessMonitor()); });
}

}  // namespace rowhouse
