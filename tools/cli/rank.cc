#include "tools/cli/rank.h"

#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ps/base/fail.h"
#include "ps/wire/endpoint.h"
#include "tools/cli/job_flags.h"
#include "tools/job/services.h"
#include "tools/launch/supervisor.h"
#include "worker/job/cluster.h"
#include "worker/job/job_data.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// The count of a flag, or else of its list of endpoints.
uint32_t CountOf(const CommandFlags& flags, std::string_view flag, int32_t value,
                 const std::vector<Endpoint>& listed) {
  if (listed.empty()) return value;
  if (flags.every[flag].given() && std::cmp_not_equal(value, listed.size()))
    flags.every[flag].Refuse(fmt::format("{} addresses are given for them", listed.size()));
  return listed.size();
}

// The ranks that are no server's or reader's are the trainers'.
JobSpec JobOfRanks(CommandFlags& flags, const Engine::Facts& engine) {
  flags.pservers.Check();
  flags.readers.Check();
  if (!flags.pservers.given() && engine.pservers)
    flags.pservers.Parse(std::to_string(*engine.pservers));
  JobSpec job{.pservers = CountOf(
                  flags, "pservers", *flags.pservers,
                  flags.endpoints.given() ? EndpointsIn(flags.endpoints) : std::vector<Endpoint>()),
              .has_scheduler = IsFederated(flags),
              .trainers = static_cast<uint32_t>(*flags.trainers),
              .readers = CountOf(flags, "readers", *flags.readers, ReadersOf(flags))};
  if (flags.trainers.given()) return job;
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
bool TakeAddresses(CommandFlags& flags, Engine& engine, const JobSpec& job, const Ranks& ranks) {
  std::vector<JobProcess> sought = job.Processes();
  std::erase_if(sought, [&](JobProcess process) {
    return process.role == JobRole::kTrainer || flags.every[EndpointsFlag(process.role)].given();
  });
  if (sought.empty()) return false;
  std::vector<uint32_t> hosts(sought.size());
  std::ranges::transform(sought, hosts.begin(), [&](JobProcess one) { return ranks.Of(one); });
  const Engine::Addresses found = engine.Locate(hosts, FromSeconds(*flags.startup_timeout_secs));
  std::map<JobRole, std::vector<Endpoint>> lists;
  for (size_t i = 0; i < sought.size(); ++i) lists[sought[i].role].push_back(found.endpoints[i]);
  for (const auto& [role, list] : lists)
    flags.every[EndpointsFlag(role)].Parse(JoinEndpoints(list));
  return found.bind_all;
}

// Processes that may share a host each get a port of their own.
std::string MetricsEndpointOf(const CommandFlags& flags, JobProcess own, const JobSpec& job,
                              const Engine::Facts& engine) {
  const bool is_scheduler = own == kScheduler;
  size_t offset = is_scheduler ? 1 : 0;
  if (engine.shares_hosts) offset = is_scheduler ? job.Processes().size() - 1 : engine.rank;
  Endpoint endpoint = EndpointIn(flags.metrics_endpoint);
  if (endpoint.port + offset > UINT16_MAX)
    flags.metrics_endpoint.Refuse("each process takes the next port; choose a lower one");
  endpoint.port += offset;
  return endpoint.ToString();
}

Settings PlaceOf(const CommandFlags& flags, JobProcess own, const JobSpec& job,
                 const Engine::Facts& engine, bool bind_all) {
  Settings place = {{"role", std::string(own.role_name())}};
  if (own.role == JobRole::kTrainer) {
    place.push_back({"trainer_id", std::to_string(own.id)});
  } else if (own.role != JobRole::kScheduler) {
    const std::vector<Endpoint> all =
        own.role == JobRole::kServer ? EndpointsIn(flags.endpoints) : ReadersOf(flags);
    if (own.id >= all.size())
      flags.every[EndpointsFlag(own.role)].Refuse("give an address for each");
    place.push_back({"current_endpoint", all[own.id].ToString()});
  }
  if (bind_all && !flags.bind.given()) place.push_back({"bind", "0.0.0.0"});
  if (own != job.lead() && flags.summary.given()) place.push_back({"summary", ""});
  if (flags.metrics_endpoint.given())
    place.push_back({"metrics_endpoint", MetricsEndpointOf(flags, own, job, engine)});
  return place;
}

}  // namespace

std::unique_ptr<Engine> EngineOf(const CommandFlags& flags) {
  if (flags.role.text() != "auto" || RoleOf(flags) != Role::kAuto) return nullptr;
  const bool counted = flags.pservers.given() || flags.job.given();
  const bool has_scheduler = flags.scheduler_endpoint.given() || ServiceAddress(kScheduler);
  if (has_scheduler && !counted) return nullptr;
  std::unique_ptr<Engine> engine = FindEngine();
  if (!engine && (flags.job.given() || (counted && !has_scheduler))) {
    flags.role.Refuse(
        "found no variables of Open MPI's mpirun, srun, an Indexed Job or Paddle's "
        "launcher; start the command with one of those, or give another role");
  }
  return engine;
}

std::vector<Settings> PlacesFromEngine(CommandFlags& flags, Engine& engine) {
  const Engine::Facts& facts = engine.facts();
  flags.every.RefuseIfGiven(
      {"trainer_id", "current_endpoint"},
      fmt::format("with --role=auto it comes from {}; leave it out", facts.name));
  const JobSpec job = flags.job.given() ? JobOfFolder(flags) : JobOfRanks(flags, facts);
  const Ranks ranks(job, facts);
  if (!flags.job.given()) {
    flags.trainers.Parse(std::to_string(job.trainers));
    // Before the others are waited for, so that wrong flags end every rank at once.
    PartitionByDefault(flags);
    RefusePipes(Resolve(flags, {{.size = job.trainers}}));
  }
  const bool bind_all = TakeAddresses(flags, engine, job, ranks);
  std::vector<Settings> places;
  for (const JobProcess process : job.Processes()) {
    if (ranks.Of(process) != facts.rank) continue;
    LOG(INFO) << "rank " << facts.rank << " of " << facts.name << " is " << process.name();
    places.push_back(PlaceOf(flags, process, job, facts, bind_all));
  }
  return places;
}

void RunInPlaces(const CommandFlags& flags, const std::vector<Settings>& places,
                 const OptionNames& names) {
  std::vector<ChildSpec> children;
  for (const Settings& place : places) {
    ChildSpec& child = children.emplace_back(ChildSpec{.name = *FindSetting(place, "role"),
                                                       .arguments = flags.AsArguments(names),
                                                       .shares_stdout = true});
    for (const auto& [name, value] : place)
      child.arguments.push_back(fmt::format("--{}={}", name, value));
  }
  Supervise(children, {.coordinator = children.size() - 1});  // the scheduler
}

}  // namespace rowhouse
