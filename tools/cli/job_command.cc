#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <map>

#include "ps/base/fail.h"
#include "ps/plan/plan.h"
#include "ps/wire/limits.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/shared_data.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/submission_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/job/job_folder.h"
#include "tools/train/data_source.h"

namespace rowhouse {
namespace {

std::vector<Endpoint> ChooseServers() {
  CheckFlagRange("pservers", 1, kMostServers);
  std::vector<Endpoint> servers = ServersFromFlags();
  if (!FlagGiven("endpoints")) {
    while (std::ssize(servers) < FLAGS_pservers) {
      servers.push_back(servers.back());
      ++servers.back().port;
    }
  }
  if (FlagGiven("pservers") && std::ssize(servers) != FLAGS_pservers) {
    RefuseFlag("endpoints",
               fmt::format("give an address for each of --pservers={}", FLAGS_pservers));
  }
  return servers;
}

std::vector<Endpoint> ChooseReaders(const std::vector<Endpoint>& taken) {
  constexpr uint16_t kFirstPort = 7000;
  CheckFlagRange("readers", 0, kMostServers);
  std::vector<Endpoint> readers = ReadersFromFlags();
  if (readers.empty()) {
    for (uint16_t port = kFirstPort; std::ssize(readers) < FLAGS_readers; ++port)
      readers.push_back({"127.0.0.1", port});
  }
  if (FlagGiven("readers") && std::ssize(readers) != FLAGS_readers) {
    RefuseFlag("reader_endpoints",
               fmt::format("give an address for each of --readers={}", FLAGS_readers));
  }
  if (std::ranges::find_first_of(readers, taken) != readers.end()) {
    RefuseFlag("reader_endpoints",
               "a server or the scheduler has a reader's address; choose others");
  }
  return readers;
}

// The data may be on other machines, so they are not looked for.
void CheckData(const TrainOptions& options) {
  RefusePipes(options);
  if (FLAGS_trainers > 1 && options.trainer.split == DataSplit::kOwn && !options.partition &&
      !NamesTrainers(options)) {
    LOG(INFO) << "each trainer will train on all rows at the same path; where they share a disk, "
                 "put {id} in the path or give --partition";
  }
}

JobSpec JobFromFlags(const TrainOptions& options) {
  const std::vector<Endpoint> servers = ChooseServers();
  JobSpec job{.pservers = static_cast<uint32_t>(servers.size()),
              .has_scheduler = options.federation.has_value(),
              .trainers = static_cast<uint32_t>(FLAGS_trainers)};
  for (const std::string_view name : JobFlags()) {
    if (!FlagGiven(name)) continue;
    const gflags::CommandLineFlagInfo flag = FlagInfo(name);
    job.flags[flag.name] =
        flag.type == "string" ? flag.current_value : ShowFlagValue(flag, flag.current_value);
  }
  job.flags["endpoints"] = ListOf(servers);
  if (job.has_scheduler) {
    if (std::ranges::count(servers, SchedulerEndpoint()) > 0) {
      RefuseFlag("scheduler_endpoint", "a server has that address; choose another");
    }
    job.flags["scheduler_endpoint"] = SchedulerEndpoint().ToString();
  } else {
    RefuseIfGiven({"scheduler_endpoint"}, "only --strategy=fedavg has a scheduler");
  }
  std::vector<Endpoint> taken = servers;
  if (job.has_scheduler) taken.push_back(SchedulerEndpoint());
  const std::vector<Endpoint> readers = ChooseReaders(taken);
  job.readers = readers.size();
  if (job.readers > 0) job.flags["reader_endpoints"] = ListOf(readers);
  CheckData(options);
  WarnOfIdleFlags();
  return job;
}

void WriteFolders(const JobSpec& job) {
  WriteJob(SystemDisk(), FLAGS_out, job);
  for (const JobProcess& process : job.Processes()) {
    fmt::print("rowhouse train --job={}\n", ShellWord((Path(FLAGS_out) / process.name()).native()));
  }
}

void WriteForSlurm(const JobSpec& job) {
  constexpr std::string_view kScript = "job.sbatch";
  const std::string script = BatchScript(job, BatchOptionsFromFlags());
  WriteJob(SystemDisk(), FLAGS_out, job,
           [&](const Path& folder) { WriteFile(SystemDisk(), folder / kScript, script); });
  fmt::print("sbatch {}\n", ShellWord((Path(FLAGS_out) / kScript).native()));
}

void WriteForKubernetes(JobSpec job, const ManifestOptions& options) {
  std::map<JobRole, std::vector<Endpoint>> services;
  for (const JobProcess process : job.Processes()) {
    if (process.role == JobRole::kTrainer) continue;
    std::vector<Endpoint>& list = services[process.role];
    if (list.empty()) list = ParseEndpoints(job.flags.at(EndpointsFlag(process.role)));
    list[process.id].host = ObjectName(options.name, process);
  }
  for (const auto& [role, list] : services) job.flags[EndpointsFlag(role)] = ListOf(list);
  WriteJob(SystemDisk(), FLAGS_out, job,
           [&](const Path& folder) { WriteManifests(SystemDisk(), folder, job, options); });
  LOG(INFO) << "the pods need the image " << options.image << ", and the data in the volume claim "
            << options.data_claim;
  fmt::print("kubectl create -f {}\n", ShellWord(FLAGS_out));
}

void MakeJob(const Operands& /*operands*/) {
  CheckFlagNotEmpty("out");
  CheckFlagRange("trainers", 1, kLargestGroup);
  CheckProcessFlags();
  const JobFormat format = JobFormatFromFlags();
  const TrainOptions options =
      TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
  const JobSpec job = JobFromFlags(options);
  if (format == JobFormat::kFolders) WriteFolders(job);
  if (format == JobFormat::kSlurm) WriteForSlurm(job);
  if (format == JobFormat::kKubernetes) WriteForKubernetes(job, ManifestOptionsFromFlags(options));
}

}  // namespace

Command JobCommand() {
  return {
      .name = "job",
      .summary = "Write a job's settings and keys, and what to submit to Slurm or Kubernetes",
      .usage = "--out=DIR [--format=slurm|kubernetes] --pservers=N --trainers=M [TRAIN_FLAGS]",
      .example = "--out=job --trainers=2 --strategy=fedavg --network=ctr --data_dir='site{id}'",
      .flags = AllOf({{"out", "pservers", "trainers", "readers"}, SubmissionFlags(), JobFlags()}),
      .run = MakeJob};
}

}  // namespace rowhouse
