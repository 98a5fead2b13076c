#include "tools/cli/role_request.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/engine/environment.h"
#include "tools/train/run_federated.h"

namespace rowhouse {
namespace {

FlagNames PassedOn() {
  FlagNames names = AllOf(
      {TrainFlags(), {"trainers", "reader_endpoints", "timeout_secs", "startup_timeout_secs"}});
  std::erase(names, "summary");
  return names;
}

Endpoint WhereToServe(std::optional<ReservedPort>& port) {
  if (FlagGiven("current_endpoint")) return OwnEndpoint();
  if (IsLoopback(Resolve(SchedulerEndpoint()))) return ParseEndpoint(port.emplace().endpoint());
  return {HostName(), OwnEndpoint().port};
}

}  // namespace

RoleAssigner RoleAssignerFromFlags() {
  Settings flags;
  for (const std::string_view name : PassedOn()) {
    if (FlagGiven(name)) flags.push_back({std::string(name), FlagInfo(name).current_value});
  }
  const bool seeks_servers = FlagGiven("pservers") && !FlagGiven("endpoints");
  CheckFlagRange("pservers", 1, kMostServers);
  return {flags, seeks_servers ? "" : FlagInfo("endpoints").current_value,
          static_cast<uint32_t>(FLAGS_pservers)};
}

void TakeFlagsFromScheduler(std::optional<ReservedPort>& port) {
  const Settings flags = RequestRole({SchedulerEndpoint(), SchedulerKeysFromFlags()},
                                     TrainerSessionFromFlags(), WhereToServe(port));
  const FlagNames place = {"role", "trainer_id", "endpoints", "current_endpoint"};
  const FlagNames job = PassedOn();
  for (const auto& [name, value] : flags) {
    const bool is_place = std::ranges::count(place, name) > 0;
    if (!is_place && std::ranges::count(job, name) == 0) {
      Fail<InputError>(
          "the scheduler gives the flag {}, which a node does not take; run one version of "
          "Rowhouse everywhere",
          Quote(name));
    }
    if (is_place || !FlagGiven(name)) SetFlag(name, value);
  }
  CheckSharedFlags();
}

}  // namespace rowhouse
