#include "tools/cli/rank.h"

#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ps/base/fail.h"
#include "ps/plan/plan.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/shared_data.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/job/services.h"
#include "tools/launch/supervisor.h"

namespace rowhouse {
namespace {

// The count of a flag, or else of its list of endpoints.
uint32_t CountOf(std::string_view flag, int32_t value, const std::vector<Endpoint>& listed) {
  if (listed.empty()) return value;
  if (FlagGiven(flag) && std::cmp_not_equal(value, listed.size()))
    RefuseFlag(flag, fmt::format("{} addresses are given for them", listed.size()));
  return listed.size();
}

// The ranks that are no server's or reader's are the trainers'.
JobSpec JobFromFlags(const Engine::Facts& engine) {
  CheckFlagRange("pservers", 1, kMostServers);
  CheckFlagRange("readers", 0, kMostServers);
  if (!FlagGiven("pservers") && engine.pservers)
    SetFlag("pservers", std::to_string(*engine.pservers));
  JobSpec job{
      .pservers = CountOf("pservers", FLAGS_pservers,
                          FlagGiven("endpoints") ? ServersFromFlags() : std::vector<Endpoint>()),
      .has_scheduler = IsFederated(),
      .trainers = static_cast<uint32_t>(FLAGS_trainers),
      .readers = CountOf("readers", FLAGS_readers, ReadersFromFlags())};
  if (FlagGiven("trainers")) return job;
  if (!engine.size) {
    Fail<InputError>("{} does not tell how many pods it has; give --trainers", engine.name);
  }
  if (*engine.size > job.pservers + job.readers)
    job.trainers = *engine.size - job.pservers - job.readers;
  return job;
}

// Servers come first, then trainers and readers. A rank that is left over is the scheduler's, which
// otherwise shares the first.
class Ranks {
 public:
  Ranks(const JobSpec& job, const Engine::Facts& engine) : job_(job) {
    const uint32_t needed = job.pservers + job.trainers + job.readers;
    const uint32_t size = engine.size.value_or(std::max(needed, engine.rank + 1));
    if (engine.pservers.value_or(job.pservers) != job.pservers) {
      Fail<InputError>("{} has {} servers, and the job {}; make them equal", engine.name,
                       engine.pservers.value_or(0), job.pservers);
    }
    if (job.has_scheduler && engine.size == needed + 1) {
      scheduler_ = needed;
    } else if (size != needed) {
      Fail<InputError>(
          "{} started {} processes, but --pservers={} --trainers={} --readers={} need {}; change "
          "one of them",
          engine.name, size, job.pservers, job.trainers, job.readers, needed);
    }
    if (engine.rank >= size) {
      Fail<InputError>("{} calls this process number {} of {}; check its variables", engine.name,
                       engine.rank, size);
    }
  }

  uint32_t Of(JobProcess process) const {
    if (process.role == JobRole::kScheduler) return scheduler_;
    if (process.role == JobRole::kServer) return process.id;
    return job_.pservers + (process.role == JobRole::kReader ? job_.trainers : 0) + process.id;
  }

 private:
  const JobSpec& job_;
  uint32_t scheduler_ = 0;
};

// Sets the lists of addresses that were not given, and says whether to listen on all interfaces.
bool TakeAddresses(Engine& engine, const JobSpec& job, const Ranks& ranks) {
  std::vector<JobProcess> sought = job.Processes();
  std::erase_if(sought, [](JobProcess process) {
    return process.role == JobRole::kTrainer || FlagGiven(EndpointsFlag(process.role));
  });
  if (sought.empty()) return false;
  std::vector<uint32_t> hosts(sought.size());
  std::ranges::transform(sought, hosts.begin(), [&](JobProcess one) { return ranks.Of(one); });
  const Engine::Addresses found = engine.Locate(hosts, FromSeconds(FLAGS_startup_timeout_secs));
  std::map<JobRole, std::vector<Endpoint>> lists;
  for (size_t i = 0; i < sought.size(); ++i) lists[sought[i].role].push_back(found.endpoints[i]);
  for (const auto& [role, list] : lists) SetFlag(EndpointsFlag(role), ListOf(list));
  return found.bind_all;
}

// Processes that may share a host each get a port of their own.
std::string MetricsEndpointOf(JobProcess own, const JobSpec& job, const Engine::Facts& engine) {
  const bool is_scheduler = own == kScheduler;
  size_t offset = is_scheduler ? 1 : 0;
  if (engine.shares_hosts) offset = is_scheduler ? job.Processes().size() - 1 : engine.rank;
  Endpoint endpoint = EndpointInFlag("metrics_endpoint");
  if (endpoint.port + offset > UINT16_MAX)
    RefuseFlag("metrics_endpoint", "each process takes the next port; choose a lower one");
  endpoint.port += offset;
  return endpoint.ToString();
}

Settings PlaceOf(JobProcess own, const JobSpec& job, const Engine::Facts& engine, bool bind_all) {
  Settings flags = {{"role", std::string(own.role_name())}};
  if (own.role == JobRole::kTrainer) {
    flags.push_back({"trainer_id", std::to_string(own.id)});
  } else if (own.role != JobRole::kScheduler) {
    const std::vector<Endpoint> all =
        own.role == JobRole::kServer ? ServersFromFlags() : ReadersFromFlags();
    if (own.id >= all.size()) RefuseFlag(EndpointsFlag(own.role), "give an address for each");
    flags.push_back({"current_endpoint", all[own.id].ToString()});
  }
  if (bind_all && !FlagGiven("bind")) flags.push_back({"bind", "0.0.0.0"});
  if (own != job.lead() && FlagGiven("summary")) flags.push_back({"summary", ""});
  if (FlagGiven("metrics_endpoint"))
    flags.push_back({"metrics_endpoint", MetricsEndpointOf(own, job, engine)});
  return flags;
}

}  // namespace

std::unique_ptr<Engine> EngineFromFlags() {
  if (FlagInfo("role").current_value != "auto" || RoleFromFlags() != Role::kAuto) return nullptr;
  const bool counted = FlagGiven("pservers") || FlagGiven("job");
  const bool has_scheduler = FlagGiven("scheduler_endpoint") || ServiceAddress(kScheduler);
  if (has_scheduler && !counted) return nullptr;
  std::unique_ptr<Engine> engine = FindEngine();
  if (!engine && (FlagGiven("job") || (counted && !has_scheduler))) {
    RefuseFlag("role",
               "found no variables of Open MPI's mpirun, srun, an Indexed Job or Paddle's "
               "launcher; start the command with one of those, or give another role");
  }
  return engine;
}

std::vector<Settings> PlacesFromEngine(Engine& engine) {
  const Engine::Facts& facts = engine.facts();
  RefuseIfGiven({"trainer_id", "current_endpoint"},
                fmt::format("with --role=auto it comes from {}; leave it out", facts.name));
  const JobSpec job = FlagGiven("job") ? JobOfFolder() : JobFromFlags(facts);
  const Ranks ranks(job, facts);
  if (!FlagGiven("job")) {
    SetFlag("trainers", std::to_string(job.trainers));
    // Before the others are waited for, so that wrong flags end every rank at once.
    PartitionByDefault();
    RefusePipes(TrainOptionsFromFlags({.size = job.trainers}));
  }
  const bool bind_all = TakeAddresses(engine, job, ranks);
  std::vector<Settings> places;
  for (const JobProcess process : job.Processes()) {
    if (ranks.Of(process) != facts.rank) continue;
    LOG(INFO) << "rank " << facts.rank << " of " << facts.name << " is " << process.name();
    places.push_back(PlaceOf(process, job, facts, bind_all));
  }
  return places;
}

void RunInPlaces(const std::vector<Settings>& places, const FlagNames& flags) {
  std::vector<ChildSpec> children;
  for (const Settings& place : places) {
    ChildSpec& child = children.emplace_back(ChildSpec{.name = *FindSetting(place, "role"),
                                                       .arguments = GivenFlags(flags),
                                                       .shares_stdout = true});
    for (const auto& [name, value] : place)
      child.arguments.push_back(fmt::format("--{}={}", name, value));
  }
  Supervise(children, {.coordinator = children.size() - 1});  // the scheduler
}

}  // namespace rowhouse
