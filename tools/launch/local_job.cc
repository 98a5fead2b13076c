#include "tools/launch/local_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glog/logging.h>

#include <cstdlib>

#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/base/scratch_folder.h"
#include "tools/launch/job_summary.h"
#include "tools/launch/port.h"
#include "tools/launch/supervisor.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

// The servers, any scheduler, the trainers and any readers. The ports are the servers', the
// readers' and the scheduler's.
std::vector<ChildSpec> Processes(const LocalJob& job, const std::vector<ReservedPort>& ports) {
  std::vector<std::string> endpoints(job.pservers);
  for (int i = 0; i < job.pservers; ++i) endpoints[i] = ports[i].endpoint();
  std::vector<std::string> readers(job.readers);
  for (int i = 0; i < job.readers; ++i) readers[i] = ports[job.pservers + i].endpoint();
  std::vector<ChildSpec> processes;
  const auto add = [&](std::string_view role, int id, const std::string& identity) {
    std::vector<std::string> arguments = {"train",
                                          "--is_local=0",
                                          fmt::format("--role={}", role),
                                          identity,
                                          fmt::format("--endpoints={}", fmt::join(endpoints, ",")),
                                          fmt::format("--trainers={}", job.trainers)};
    if (job.has_scheduler) arguments.push_back("--scheduler_endpoint=" + ports.back().endpoint());
    if (job.readers > 0)
      arguments.push_back(fmt::format("--reader_endpoints={}", fmt::join(readers, ",")));
    arguments.insert(arguments.end(), job.train_flags.begin(), job.train_flags.end());
    processes.push_back({.name = role == "scheduler" ? "scheduler" : fmt::format("{} {}", role, id),
                         .arguments = arguments,
                         .restartable = job.has_snapshots || role == "reader" ||
                                        (job.trainers_rejoin && role == "trainer")});
  };
  for (int id = 0; id < job.pservers; ++id)
    add("pserver", id, "--current_endpoint=" + endpoints[id]);
  if (job.has_scheduler) add("scheduler", 0, "--trainer_id=0");
  for (int id = 0; id < job.trainers; ++id) add("trainer", id, fmt::format("--trainer_id={}", id));
  for (int id = 0; id < job.readers; ++id) add("reader", id, "--current_endpoint=" + readers[id]);
  processes[job.pservers].shares_stdout = job.shows_log;
  return processes;
}

void DealMetricsPorts(Endpoint next, std::vector<ChildSpec>& processes) {
  if (next.port + processes.size() - 1 > UINT16_MAX) {
    Fail<InputError>(
        "--metrics_endpoint: the job's {} processes need a port each, from {} on; choose a lower "
        "one",
        processes.size(), next.port);
  }
  for (ChildSpec& process : processes) {
    process.arguments.push_back("--metrics_endpoint=" + next.ToString());
    LOG(INFO) << fmt::format("the metrics of {} are at http://{}/metrics", process.name,
                             next.ToString());
    ++next.port;
  }
}

Supervision SupervisionOf(const LocalJob& job) {
  Supervision supervision{.max_restarts = job.max_restarts, .logs_pids = job.readers > 0};
  if (job.has_snapshots) supervision.coordinator = job.pservers;  // trainer 0, or the scheduler
  return supervision;
}

void SuperviseAndSummarize(std::vector<ChildSpec> processes, const LocalJob& job) {
  CheckWritable(SystemDisk(), job.summary);
  const ScratchFolder scratch;
  std::vector<Path> parts;
  for (int id = 0; id < (job.has_scheduler ? 1 : job.trainers); ++id) {
    parts.push_back(scratch / fmt::format("trainer_{}.json", id));
    processes[job.pservers + id].arguments.push_back("--summary=" + parts.back().string());
  }
  const double children_cpu_seconds = Supervise(processes, SupervisionOf(job));
  PublishFile(SystemDisk(), job.summary,
              MergeSummaries(parts, children_cpu_seconds + CpuSeconds()));
}

}  // namespace

void RunLocalJob(const LocalJob& job) {
  setenv(kLaunchedServersVariable, std::to_string(job.pservers).c_str(), /*replace=*/1);
  const std::vector<ReservedPort> ports(job.pservers + job.readers + (job.has_scheduler ? 1 : 0));
  std::vector<ChildSpec> processes = Processes(job, ports);
  if (job.first_metrics) DealMetricsPorts(*job.first_metrics, processes);
  if (job.summary.empty()) {
    Supervise(processes, SupervisionOf(job));
  } else {
    SuperviseAndSummarize(std::move(processes), job);
  }
}

}  // namespace rowhouse
