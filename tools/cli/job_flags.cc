#include "tools/cli/job_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "ps/base/fail.h"
#include "ps/wire/endpoint.h"
#include "tools/cli/flag_groups.h"
#include "tools/job/job_folder.h"
#include "tools/job/services.h"
#include "worker/job/cluster.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// The position of --current_endpoint among the servers or the readers.
uint32_t CurrentAmong(const CommandFlags& flags, const std::vector<Endpoint>& all, JobRole role) {
  const auto own = std::ranges::find(all, OwnEndpointAmong(flags, all));
  if (own == all.end()) {
    flags.current_endpoint.Refuse(
        fmt::format("it is none of the {}, {}; spell it as there, or use --bind",
                    role == JobRole::kServer ? "servers" : "readers", JoinEndpoints(all)));
  }
  return own - all.begin();
}

bool HasEndpoint(JobRole role) { return role == JobRole::kServer || role == JobRole::kReader; }

// Of the servers or the readers: the flag's, or else each one's variables, or else the folder's.
std::vector<Endpoint> EndpointsOf(const CommandFlags& flags, const JobSpec& job, JobRole role) {
  const bool servers = role == JobRole::kServer;
  const std::string flag = EndpointsFlag(role);
  const uint32_t count = servers ? job.pservers : job.readers;
  const bool given = flags.every[flag].given();
  const auto stored = job.flags.find(flag);
  std::vector<Endpoint> all = !given && stored != job.flags.end() ? ParseEndpoints(stored->second)
                              : servers                           ? EndpointsIn(flags.endpoints)
                                                                  : ReadersOf(flags);
  if (all.size() != count) {
    flags.every[flag].Refuse(fmt::format("the job has --{}={}; give an address for each",
                                         servers ? "pservers" : "readers", count));
  }
  for (uint32_t id = 0; id < count && !given; ++id)
    all[id] = ServiceAddress({role, id}).value_or(all[id]);
  return all;
}

// For a process without a folder: SERVER0's address and those that follow it.
std::vector<Endpoint> ServersInEnvironment(const CommandFlags& flags) {
  std::vector<Endpoint> servers;
  const bool counted = flags.pservers.given();
  for (uint32_t id = 0; !counted || std::cmp_less(id, *flags.pservers); ++id) {
    const std::optional<Endpoint> address = ServiceAddress({JobRole::kServer, id});
    if (!address && counted && id > 0) {
      flags.pservers.Refuse(fmt::format("{} is not set; create every service before the pods",
                                        ServiceHostVariable({JobRole::kServer, id})));
    }
    if (!address) break;
    servers.push_back(*address);
  }
  return servers;
}

// A Kubernetes service's address is virtual, so the process listens on all interfaces instead.
void ListenBehindService(CommandFlags& flags, JobProcess own) {
  const std::optional<Endpoint> address = ServiceAddress(own);
  if (!address || flags.bind.given() || IsLoopback(Resolve(*address))) return;
  flags.bind.Parse(NeedsIpv6(*address) ? "[::]" : "0.0.0.0");
}

void TakeSchedulersAddress(CommandFlags& flags) {
  if (flags.scheduler_endpoint.given()) return;
  const std::optional<Endpoint> address = ServiceAddress(kScheduler);
  if (!address) return;
  flags.scheduler_endpoint.Parse(address->ToString());
  if (*flags.role == "scheduler") ListenBehindService(flags, kScheduler);
}

// Of the servers or the readers. `own` is this process's number, if it is one of them.
void TakeEndpoints(CommandFlags& flags, JobRole role, const std::vector<Endpoint>& all,
                   std::optional<uint32_t> own) {
  const std::string flag = EndpointsFlag(role);
  if (own && !flags.every[flag].given()) ListenBehindService(flags, {role, *own});
  if (!all.empty()) flags.every[flag].Parse(JoinEndpoints(all));
  if (!own) return;
  flags.current_endpoint.Parse(all[*own].ToString());
  // Elsewhere the flag counts only trainers.
  flags.trainer_id.Parse("0");
}

uint32_t ServerOf(const CommandFlags& flags, const std::vector<Endpoint>& servers) {
  if (flags.current_endpoint.given()) return CurrentAmong(flags, servers, JobRole::kServer);
  if (!flags.trainer_id.given() && servers.size() > 1) {
    Fail<InputError>("say with --trainer_id which of the {} servers this is", servers.size());
  }
  flags.trainer_id.Check(Below(0, static_cast<double>(servers.size())));
  return *flags.trainer_id;
}

void TakeEnvironment(CommandFlags& flags) {
  TakeSchedulersAddress(flags);
  // A node learns the servers from its scheduler.
  if (flags.endpoints.given() || *flags.role == "auto") return;
  const std::vector<Endpoint> servers = ServersInEnvironment(flags);
  if (servers.empty()) return;
  TakeEndpoints(flags, JobRole::kServer, servers,
                *flags.role == "pserver" ? std::optional(ServerOf(flags, servers)) : std::nullopt);
}

JobRole JobRoleIn(const CommandFlags& flags) {
  return static_cast<JobRole>(flags.role.Choice({kJobRoles.begin(), kJobRoles.end()}));
}

std::vector<JobProcess> ProcessesInJob(const CommandFlags& flags) {
  flags.job.CheckNotEmpty();
  std::vector<JobProcess> found = ProcessesIn(*flags.job);
  if (found.empty()) {
    flags.job.Refuse(fmt::format(
        "found no {} or process's folder there; give one that `rowhouse job` wrote", kJobFile));
  }
  return found;
}

// Among the folders in a job's.
JobProcess ChooseProcess(const CommandFlags& flags, const Path& job_folder) {
  std::vector<JobProcess> found = ProcessesInJob(flags);
  if (!flags.role.given())
    flags.job.Refuse(
        "that is a whole job; give --role and --trainer_id, or a process's own folder");
  const JobRole role = JobRoleIn(flags);
  std::erase_if(found, [=](JobProcess process) { return process.role != role; });
  if (found.empty())
    flags.role.Refuse(fmt::format("{} has no folder for one", job_folder.string()));
  JobProcess chosen = found[0];
  if (flags.trainer_id.given()) {
    flags.trainer_id.Check(Between(0, INT32_MAX));
    chosen.id = *flags.trainer_id;
  } else if (HasEndpoint(role) && flags.current_endpoint.given()) {
    chosen.id =
        CurrentAmong(flags, EndpointsOf(flags, ReadJobFileOf(job_folder, chosen).job, role), role);
  } else if (found.size() > 1) {
    flags.role.Refuse(fmt::format("{} has {} of them; say which with --trainer_id",
                                  job_folder.string(), found.size()));
  }
  if (std::ranges::count(found, chosen) == 0) {
    Fail<InputError>("{} has no {} number {}; check --trainer_id, or copy that folder there",
                     job_folder.string(), chosen.role_name(), chosen.id);
  }
  return chosen;
}

// Refuses the flags that contradict what the keys were made for.
void CheckAgainst(const CommandFlags& flags, const Path& folder, const JobFile& file) {
  const auto& [job, own] = file;
  const std::string whose = fmt::format("{} is the folder of {}", folder.string(), own.name());
  if (flags.role.given() && JobRoleIn(flags) != own.role) flags.role.Refuse(whose);
  if (flags.trainer_id.given() && std::cmp_not_equal(*flags.trainer_id, own.id))
    flags.trainer_id.Refuse(whose);
  if (HasEndpoint(own.role) && flags.current_endpoint.given() &&
      CurrentAmong(flags, EndpointsOf(flags, job, own.role), own.role) != own.id) {
    flags.current_endpoint.Refuse(whose);
  }
  const auto refuse_unless = [&](bool fits, std::string_view flag, std::string_view made_for) {
    if (fits || !flags.every[flag].given()) return;
    flags.every[flag].Refuse(fmt::format("the job's keys are for {}; write another job", made_for));
  };
  refuse_unless(std::cmp_equal(*flags.pservers, job.pservers), "pservers",
                fmt::format("--pservers={}", job.pservers));
  refuse_unless(std::cmp_less_equal(*flags.trainers, job.trainers), "trainers",
                fmt::format("--trainers={}", job.trainers));
  refuse_unless(job.has_scheduler || !IsFederated(flags), "strategy", "one without a scheduler");
}

void TakeStoredFlags(CommandFlags& flags, const Path& folder, const JobFile& file) {
  const OptionNames known = JobFlags();
  // On one machine, all would write to the same file.
  const bool summarizes = file.process == file.job.lead();
  for (const auto& [name, value] : file.job.flags) {
    if (std::ranges::count(known, name) == 0) {
      Fail<InputError>("{}: the flag {} is not known here; update Rowhouse",
                       (folder / kJobFile).string(), Quote(name));
    }
    if (!flags.every[name].given() && (name != "summary" || summarizes))
      flags.every[name].Parse(value);
  }
  if (!flags.trainers.given()) flags.trainers.Parse(std::to_string(file.job.trainers));
  flags.CheckShared();
}

void TakeJob(CommandFlags& flags) {
  // An unset shell variable must not start a process without keys.
  flags.job.CheckNotEmpty();
  if (flags.is_local.given() && *flags.is_local)
    flags.is_local.Refuse("a job's process cannot train alone; leave the flag out");

  Path folder = *flags.job;
  JobFile file;
  if (IsProcessFolder(folder)) {
    file = JobFile::Read(folder / kJobFile);
  } else {
    file = ReadJobFileOf(folder, ChooseProcess(flags, folder));
    folder /= file.process.name();
  }
  CheckAgainst(flags, folder, file);
  if (!flags.key_dir.given()) {
    VerifyKeys(folder, file);
    flags.key_dir.Parse(folder);
  }
  const JobProcess own = file.process;
  flags.role.Parse(std::string(own.role_name()));
  flags.trainer_id.Parse(std::to_string(own.id));
  TakeSchedulersAddress(flags);
  for (const JobRole role : {JobRole::kServer, JobRole::kReader}) {
    TakeEndpoints(flags, role, EndpointsOf(flags, file.job, role),
                  own.role == role ? std::optional(own.id) : std::nullopt);
  }
  TakeStoredFlags(flags, folder, file);
}

}  // namespace

OptionNames JobFlags() {
  OptionNames names = AllOf(
      {{"endpoints", "scheduler_endpoint", "reader_endpoints"}, TrainFlags(), ProcessFlags()});
  std::erase(names, "key_dir");
  return names;
}

JobSpec JobOfFolder(const CommandFlags& flags) {
  if (!flags.job->empty() && IsProcessFolder(*flags.job))
    flags.job.Refuse("that is one process's folder; with --role=auto, give the whole job's");
  return ReadJobFileOf(*flags.job, ProcessesInJob(flags).front()).job;
}

void TakeFlagsFromJobAndEnvironment(CommandFlags& flags) {
  if (flags.job.given()) return TakeJob(flags);
  if (flags.is_local.given() ? !*flags.is_local : flags.role.given()) TakeEnvironment(flags);
}

}  // namespace rowhouse
