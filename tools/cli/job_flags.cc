#include "tools/cli/job_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "ps/base/fail.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/job/job_folder.h"
#include "tools/job/services.h"

DECLARE_bool(is_local);
DECLARE_int32(trainer_id);

DEFINE_string(job, "", "a folder from `rowhouse job`: this process's own, or the whole job's");

namespace rowhouse {
namespace {

std::string ValueOf(std::string_view flag) { return FlagInfo(flag).current_value; }

// The position of --current_endpoint among the servers or the readers.
uint32_t CurrentAmong(const std::vector<Endpoint>& all, JobRole role) {
  const auto own = std::ranges::find(all, OwnEndpointAmong(all));
  if (own == all.end()) {
    RefuseFlag("current_endpoint",
               fmt::format("it is none of the {}, {}; spell it as there, or use --bind",
                           role == JobRole::kServer ? "servers" : "readers", ListOf(all)));
  }
  return own - all.begin();
}

bool HasEndpoint(JobRole role) { return role == JobRole::kServer || role == JobRole::kReader; }

// Of the servers or the readers: the flag's, or else each one's variables, or else the folder's.
std::vector<Endpoint> EndpointsOf(const JobSpec& job, JobRole role) {
  const bool servers = role == JobRole::kServer;
  const std::string flag = EndpointsFlag(role);
  const uint32_t count = servers ? job.pservers : job.readers;
  const bool given = FlagGiven(flag);
  const auto stored = job.flags.find(flag);
  const auto from_flags = servers ? ServersFromFlags : ReadersFromFlags;
  std::vector<Endpoint> all =
      given || stored == job.flags.end() ? from_flags() : ParseEndpoints(stored->second);
  if (all.size() != count) {
    RefuseFlag(flag, fmt::format("the job has --{}={}; give an address for each",
                                 servers ? "pservers" : "readers", count));
  }
  for (uint32_t id = 0; id < count && !given; ++id)
    all[id] = ServiceAddress({role, id}).value_or(all[id]);
  return all;
}

// For a process without a folder: SERVER0's address and those that follow it.
std::vector<Endpoint> ServersInEnvironment() {
  std::vector<Endpoint> servers;
  const bool counted = FlagGiven("pservers");
  for (uint32_t id = 0; !counted || std::cmp_less(id, FLAGS_pservers); ++id) {
    const std::optional<Endpoint> address = ServiceAddress({JobRole::kServer, id});
    if (!address && counted && id > 0) {
      RefuseFlag("pservers", fmt::format("{} is not set; create every service before the pods",
                                         ServiceHostVariable({JobRole::kServer, id})));
    }
    if (!address) break;
    servers.push_back(*address);
  }
  return servers;
}

// A service's address is none of this machine's.
void ListenBehindService(JobProcess own) {
  const std::optional<Endpoint> address = ServiceAddress(own);
  if (!address || FlagGiven("bind") || IsLoopback(Resolve(*address))) return;
  SetFlag("bind", NeedsIpv6(*address) ? "[::]" : "0.0.0.0");
}

void TakeSchedulersAddress() {
  if (FlagGiven("scheduler_endpoint")) return;
  const std::optional<Endpoint> address = ServiceAddress(kScheduler);
  if (!address) return;
  SetFlag("scheduler_endpoint", address->ToString());
  if (ValueOf("role") == "scheduler") ListenBehindService(kScheduler);
}

// Of the servers or the readers. `own` is this process's number, if it is one of them.
void TakeEndpoints(JobRole role, const std::vector<Endpoint>& all, std::optional<uint32_t> own) {
  const std::string flag = EndpointsFlag(role);
  if (own && !FlagGiven(flag)) ListenBehindService({role, *own});
  if (!all.empty()) SetFlag(flag, ListOf(all));
  if (!own) return;
  SetFlag("current_endpoint", all[*own].ToString());
  // Elsewhere the flag counts only trainers.
  SetFlag("trainer_id", "0");
}

uint32_t ServerFromFlags(const std::vector<Endpoint>& servers) {
  if (FlagGiven("current_endpoint")) return CurrentAmong(servers, JobRole::kServer);
  if (!FlagGiven("trainer_id") && servers.size() > 1) {
    Fail<InputError>("say with --trainer_id which of the {} servers this is", servers.size());
  }
  CheckFlagBelow("trainer_id", 0, static_cast<double>(servers.size()));
  return FLAGS_trainer_id;
}

void TakeEnvironment() {
  TakeSchedulersAddress();
  // A node learns the servers from its scheduler.
  if (FlagGiven("endpoints") || ValueOf("role") == "auto") return;
  const std::vector<Endpoint> servers = ServersInEnvironment();
  if (servers.empty()) return;
  TakeEndpoints(
      JobRole::kServer, servers,
      ValueOf("role") == "pserver" ? std::optional(ServerFromFlags(servers)) : std::nullopt);
}

JobRole JobRoleFromFlags() {
  return static_cast<JobRole>(CheckFlagChoice("role", {kJobRoles.begin(), kJobRoles.end()}));
}

std::vector<JobProcess> ProcessesInJob() {
  CheckFlagNotEmpty("job");
  std::vector<JobProcess> found = ProcessesIn(FLAGS_job);
  if (found.empty()) {
    RefuseFlag(
        "job",
        fmt::format("found no {} or process's folder there; give one that `rowhouse job` wrote",
                    kJobFile));
  }
  return found;
}

// Among the folders in a job's.
JobProcess ChooseProcess(const Path& job_folder) {
  std::vector<JobProcess> found = ProcessesInJob();
  if (!FlagGiven("role"))
    RefuseFlag("job",
               "that is a whole job; give --role and --trainer_id, or a process's own folder");
  const JobRole role = JobRoleFromFlags();
  std::erase_if(found, [=](JobProcess process) { return process.role != role; });
  if (found.empty())
    RefuseFlag("role", fmt::format("{} has no folder for one", job_folder.string()));
  JobProcess chosen = found[0];
  if (FlagGiven("trainer_id")) {
    CheckFlagRange("trainer_id", 0, INT32_MAX);
    chosen.id = FLAGS_trainer_id;
  } else if (HasEndpoint(role) && FlagGiven("current_endpoint")) {
    chosen.id = CurrentAmong(EndpointsOf(ReadJobFileOf(job_folder, chosen).job, role), role);
  } else if (found.size() > 1) {
    RefuseFlag("role", fmt::format("{} has {} of them; say which with --trainer_id",
                                   job_folder.string(), found.size()));
  }
  if (std::ranges::count(found, chosen) == 0) {
    Fail<InputError>("{} has no {} number {}; check --trainer_id, or copy that folder there",
                     job_folder.string(), chosen.role_name(), chosen.id);
  }
  return chosen;
}

// Refuses the flags that contradict what the keys were made for.
void CheckAgainst(const Path& folder, const JobFile& file) {
  const auto& [job, own] = file;
  const std::string whose = fmt::format("{} is the folder of {}", folder.string(), own.name());
  if (FlagGiven("role") && JobRoleFromFlags() != own.role) RefuseFlag("role", whose);
  if (FlagGiven("trainer_id") && std::cmp_not_equal(FLAGS_trainer_id, own.id))
    RefuseFlag("trainer_id", whose);
  if (HasEndpoint(own.role) && FlagGiven("current_endpoint") &&
      CurrentAmong(EndpointsOf(job, own.role), own.role) != own.id) {
    RefuseFlag("current_endpoint", whose);
  }
  const auto refuse_unless = [](bool fits, std::string_view flag, std::string_view made_for) {
    if (fits || !FlagGiven(flag)) return;
    RefuseFlag(flag, fmt::format("the job's keys are for {}; write another job", made_for));
  };
  refuse_unless(std::cmp_equal(FLAGS_pservers, job.pservers), "pservers",
                fmt::format("--pservers={}", job.pservers));
  refuse_unless(std::cmp_less_equal(FLAGS_trainers, job.trainers), "trainers",
                fmt::format("--trainers={}", job.trainers));
  refuse_unless(job.has_scheduler || !IsFederated(), "strategy", "one without a scheduler");
}

void TakeStoredFlags(const Path& folder, const JobFile& file) {
  const FlagNames known = JobFlags();
  // On one machine, all would write to the same file.
  const bool summarizes = file.process == file.job.lead();
  for (const auto& [name, value] : file.job.flags) {
    if (std::ranges::count(known, name) == 0) {
      Fail<InputError>("{}: the flag {} is not known here; update Rowhouse",
                       (folder / kJobFile).string(), Quote(name));
    }
    if (!FlagGiven(name) && (name != "summary" || summarizes)) SetFlag(name, value);
  }
  if (!FlagGiven("trainers")) SetFlag("trainers", std::to_string(file.job.trainers));
  CheckSharedFlags();
}

void TakeJob() {
  // An unset shell variable must not start a process without keys.
  CheckFlagNotEmpty("job");
  if (FlagGiven("is_local") && FLAGS_is_local)
    RefuseFlag("is_local", "a job's process cannot train alone; leave the flag out");

  Path folder = FLAGS_job;
  JobFile file;
  if (IsProcessFolder(folder)) {
    file = JobFile::Read(folder / kJobFile);
  } else {
    file = ReadJobFileOf(folder, ChooseProcess(folder));
    folder /= file.process.name();
  }
  CheckAgainst(folder, file);
  if (!FlagGiven("key_dir")) {
    VerifyKeys(folder, file);
    SetFlag("key_dir", folder);
  }
  const JobProcess own = file.process;
  SetFlag("role", std::string(own.role_name()));
  SetFlag("trainer_id", std::to_string(own.id));
  TakeSchedulersAddress();
  for (const JobRole role : {JobRole::kServer, JobRole::kReader}) {
    TakeEndpoints(role, EndpointsOf(file.job, role),
                  own.role == role ? std::optional(own.id) : std::nullopt);
  }
  TakeStoredFlags(folder, file);
}

}  // namespace

std::string ListOf(const std::vector<Endpoint>& endpoints) {
  std::string list;
  for (const Endpoint& endpoint : endpoints)
    list += (list.empty() ? "" : ",") + endpoint.ToString();
  return list;
}

FlagNames JobFlags() {
  FlagNames names = AllOf(
      {{"endpoints", "scheduler_endpoint", "reader_endpoints"}, TrainFlags(), ProcessFlags()});
  std::erase(names, "key_dir");
  return names;
}

JobSpec JobOfFolder() {
  if (!FLAGS_job.empty() && IsProcessFolder(FLAGS_job))
    RefuseFlag("job", "that is one process's folder; with --role=auto, give the whole job's");
  return ReadJobFileOf(FLAGS_job, ProcessesInJob().front()).job;
}

void TakeFlagsFromJobAndEnvironment() {
  if (FlagGiven("job")) return TakeJob();
  if (FlagGiven("is_local") ? !FLAGS_is_local : FlagGiven("role")) TakeEnvironment();
}

}  // namespace rowhouse
