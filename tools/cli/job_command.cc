#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <map>

#include "ps/wire/endpoint.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/submission_flags.h"
#include "tools/job/job_folder.h"
#include "tools/job/standing_service.h"
#include "worker/job/cluster.h"
#include "worker/job/idle_settings.h"
#include "worker/job/job_data.h"
#include "worker/job/outputs.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

std::vector<Endpoint> ChooseServers(const CommandFlags& flags) {
  flags.pservers.Check();
  std::vector<Endpoint> servers = EndpointsIn(flags.endpoints);
  if (!flags.endpoints.given()) {
    while (std::ssize(servers) < *flags.pservers) {
      servers.push_back(servers.back());
      ++servers.back().port;
    }
  }
  if (flags.pservers.given() && std::ssize(servers) != *flags.pservers) {
    flags.endpoints.Refuse(
        fmt::format("give an address for each of --pservers={}", *flags.pservers));
  }
  return servers;
}

std::vector<Endpoint> ChooseReaders(const CommandFlags& flags, const std::vector<Endpoint>& taken) {
  constexpr uint16_t kFirstPort = 7000;
  flags.readers.Check();
  std::vector<Endpoint> readers = ReadersOf(flags);
  if (readers.empty()) {
    for (uint16_t port = kFirstPort; std::ssize(readers) < *flags.readers; ++port)
      readers.push_back({"127.0.0.1", port});
  }
  if (flags.readers.given() && std::ssize(readers) != *flags.readers) {
    flags.reader_endpoints.Refuse(
        fmt::format("give an address for each of --readers={}", *flags.readers));
  }
  if (std::ranges::find_first_of(readers, taken) != readers.end()) {
    flags.reader_endpoints.Refuse(
        "a server or the scheduler has a reader's address; choose others");
  }
  return readers;
}

// The data may be on other machines, so they are not looked for.
void CheckData(const CommandFlags& flags, const JobPlan& plan) {
  RefusePipes(plan);
  if (*flags.trainers > 1 && plan.trainer.split == DataSplit::kOwn && !plan.partition &&
      !NamesTrainers(plan)) {
    LOG(INFO) << "each trainer will train on all rows at the same path; where they share a disk, "
                 "put {id} in the path or give --partition";
  }
}

JobSpec JobOf(const CommandFlags& flags, const JobPlan& plan) {
  const std::vector<Endpoint> servers = ChooseServers(flags);
  JobSpec job{.pservers = static_cast<uint32_t>(servers.size()),
              .has_scheduler = plan.federation.has_value(),
              .trainers = static_cast<uint32_t>(*flags.trainers)};
  for (const auto& [name, value] : flags.every.GivenAmong(JobFlags())) job.flags[name] = value;
  job.flags["endpoints"] = JoinEndpoints(servers);
  if (job.has_scheduler) {
    if (std::ranges::count(servers, EndpointIn(flags.scheduler_endpoint)) > 0) {
      flags.scheduler_endpoint.Refuse("a server has that address; choose another");
    }
    job.flags["scheduler_endpoint"] = EndpointIn(flags.scheduler_endpoint).ToString();
  } else {
    flags.every.RefuseIfGiven({"scheduler_endpoint"}, "only --strategy=fedavg has a scheduler");
  }
  std::vector<Endpoint> taken = servers;
  if (job.has_scheduler) taken.push_back(EndpointIn(flags.scheduler_endpoint));
  const std::vector<Endpoint> readers = ChooseReaders(flags, taken);
  job.readers = readers.size();
  if (job.readers > 0) job.flags["reader_endpoints"] = JoinEndpoints(readers);
  CheckData(flags, plan);
  WarnOfIdleSettings(flags);
  return job;
}

void WriteFolders(const CommandFlags& flags, const JobSpec& job) {
  WriteJob(SystemDisk(), *flags.out, job);
  for (const JobProcess& process : job.Processes()) {
    fmt::print("rowhouse train --job={}\n",
               ShellWord((Path(*flags.out) / process.name()).native()));
  }
}

void WriteForSlurm(const CommandFlags& flags, const JobSpec& job) {
  constexpr std::string_view kScript = "job.sbatch";
  const std::string script = BatchScript(job, BatchOptionsOf(flags));
  WriteJob(SystemDisk(), *flags.out, job,
           [&](const Path& folder) { WriteFile(SystemDisk(), folder / kScript, script); });
  fmt::print("sbatch {}\n", ShellWord((Path(*flags.out) / kScript).native()));
}

void WriteForKubernetes(const CommandFlags& flags, JobSpec job, const ManifestOptions& options) {
  std::map<JobRole, std::vector<Endpoint>> services;
  for (const JobProcess process : job.Processes()) {
    if (process.role == JobRole::kTrainer) continue;
    std::vector<Endpoint>& list = services[process.role];
    if (list.empty()) list = ParseEndpoints(job.flags.at(EndpointsFlag(process.role)));
    list[process.id].host = ObjectName(options.name, process);
  }
  for (const auto& [role, list] : services) job.flags[EndpointsFlag(role)] = JoinEndpoints(list);
  WriteJob(SystemDisk(), *flags.out, job,
           [&](const Path& folder) { WriteManifests(SystemDisk(), folder, job, options); });
  LOG(INFO) << "the pods need the image " << options.image << ", and the data in the volume claim "
            << options.data_claim;
  fmt::print("kubectl create -f {}\n", ShellWord(*flags.out));
}

void MakeService(CommandFlags& flags) {
  const OptionNames passed_on = AllOf(
      {Tagged(JobConfig::kSnapshots | JobConfig::kTier), {"threads", "timeout_secs", "fsync"}});
  const OptionNames own = {"out",       "format", "service",   "pservers",
                           "followers", "image",  "memory_gb", "volume_gb"};
  flags.every.RefuseIfGiven(
      Without(flags.every.Where([](const AnyOption& /*any*/) { return true; }),
              AllOf({passed_on, own})),
      "it is for a training job, and not for --service");
  if (*flags.format != "kubernetes") flags.service.Refuse("it needs --format=kubernetes");
  if (!flags.snapshot_dir.given()) flags.snapshot_dir.Parse("/snapshots");
  flags.every.Check(AllOf({passed_on, {"pservers", "followers", "memory_gb"}}));
  TierOptionsOf(flags, 0);
  const ServiceSpec service{static_cast<uint32_t>(*flags.pservers),
                            static_cast<uint32_t>(*flags.followers), flags.AsArguments(passed_on)};
  ManifestOptions options = ManifestOptionsOf(flags, JobPlan());
  // The log of two snapshots, each of which comes by four times the tables at the latest.
  if (!flags.volume_gb.given()) options.snapshots_gb += 8 * options.memory_gb;
  WriteService(SystemDisk(), *flags.out, service, options);
  LOG(INFO) << "the pods need the image " << options.image << ". Clients find their keys in "
            << (Path(*flags.out) / "keys").native() << ", and the leaders at "
            << ServiceEndpoints(service, options, 0);
  LOG_IF(INFO, service.followers > 0)
      << "the first followers are at " << ServiceEndpoints(service, options, 1);
  fmt::print("kubectl create -f {}\n", ShellWord(*flags.out));
}

void MakeJob(CommandFlags& flags, const Operands& /*operands*/) {
  flags.out.CheckNotEmpty();
  if (*flags.service) return MakeService(flags);
  flags.every.RefuseIfGiven({"followers", "fsync"}, "it needs --service");
  flags.trainers.Check();
  CheckOutputFile(flags.summary);
  const JobFormat format = JobFormatOf(flags);
  const JobPlan plan = Resolve(flags, {{.size = static_cast<uint32_t>(*flags.trainers)}});
  // The paths may be those of another machine, so only their spelling can tell.
  const auto as_folder = [](const Path& path) { return (path / "").lexically_normal().native(); };
  const bool keeps_snapshots = format != JobFormat::kFolders || flags.snapshot_dir.given();
  if (keeps_snapshots && flags.init_from.changed() &&
      as_folder(*flags.init_from).starts_with(as_folder(*flags.model_dir)))
    flags.init_from.Refuse("a resumed job would find it overwritten; give another --model_dir");
  const JobSpec job = JobOf(flags, plan);
  if (format == JobFormat::kFolders) WriteFolders(flags, job);
  if (format == JobFormat::kSlurm) WriteForSlurm(flags, job);
  if (format == JobFormat::kKubernetes)
    WriteForKubernetes(flags, job, ManifestOptionsOf(flags, plan));
}

}  // namespace

Command JobCommand() {
  return {
      .name = "job",
      .summary = "Write a job's settings and keys, and what to submit to Slurm or Kubernetes",
      .usage =
          "--out=DIR [--format=slurm|kubernetes] --pservers=N (--trainers=M [TRAIN_FLAGS] | "
          "--service)",
      .example = "--out=job --trainers=2 --strategy=fedavg --network=ctr --data_dir='site{id}'",
      .flags = AllOf({{"out", "pservers", "trainers", "readers", "service", "followers", "fsync"},
                      SubmissionFlags(),
                      JobFlags()}),
      .run = MakeJob};
}

}  // namespace rowhouse
