#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ps/base/fail.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/simulation.h"
#include "tools/cli/train_flags.h"
#include "tools/report/report.h"
#include "tools/report/sweep.h"
#include "tools/train/benchmark_log.h"

DEFINE_string(sweep, "",
              "a run for each combination of values, as in 'cohort=10,30;base_lr=0.1,0.01'");

namespace rowhouse {
namespace {

// Each run of a sweep has folders of its own. Returns how it differs, as flags.
std::string SetFlagsOf(const Settings& run, size_t index) {
  const FlagNames allowed = AllOf({SweptFlags(), {"trainers", "pservers"}});
  std::string shown;
  for (const auto& [name, value] : run) {
    if (std::ranges::count(allowed, name) == 0) {
      RefuseFlag("sweep",
                 fmt::format("{} is no flag that shapes the result; see `rowhouse help simulate`",
                             Quote(name)));
    }
    SetFlag(name, value);
    shown += fmt::format(" --{}={}", name, value);
  }
  if (run.empty()) return shown;
  CheckSharedFlags();
  const std::string folder = fmt::format("run_{}", index + 1);
  SetFlag("model_dir", Path(FLAGS_model_dir) / folder);
  if (FlagGiven("snapshot_dir")) SetFlag("snapshot_dir", Path(FLAGS_snapshot_dir) / folder);
  return shown;
}

// The last run's, and in a sweep all of them under "runs".
std::string OneSummary(std::span<const std::string> summaries) {
  using Json = nlohmann::ordered_json;
  if (FLAGS_sweep.empty()) return summaries.back();
  Json json = Json::parse(summaries.back());
  for (const std::string& summary : summaries) json["runs"].push_back(Json::parse(summary));
  return json.dump(2) + "\n";
}

void RunSweep(const Operands& /*operands*/) {
  const std::vector<Settings> runs =
      FLAGS_sweep.empty() ? std::vector<Settings>(1) : ParseSweep(FLAGS_sweep);
  for (size_t index = 0; index < runs.size(); ++index) {
    const gflags::FlagSaver saver;
    SetFlagsOf(runs[index], index);
    const bool is_private = SimulationFromFlags().privacy.enabled();
    LOG_IF(WARNING, is_private && index == 1) << "each run of a sweep has its own ledger; if all "
                                                 "results are shared, their epsilons add up";
    if (index == 0) WarnOfIdleFlags();
  }
  ServeMetricsFromFlags();
  const Path report = FLAGS_model_dir;
  SystemDisk().MakeFolder(report);
  CheckWritable(SystemDisk(), report / "report.html");

  Simulator simulator;
  std::vector<std::string> summaries;
  for (size_t index = 0; index < runs.size(); ++index) {
    const gflags::FlagSaver saver;
    const std::string flags = SetFlagsOf(runs[index], index);
    if (!flags.empty()) PrintLine(fmt::format("run {} of {}:{}", index + 1, runs.size(), flags));
    summaries.push_back(Simulate(simulator));
    // After each, so that a run which fails loses none before it.
    WriteReport(report, summaries);
    if (!FLAGS_summary.empty()) PublishFile(SystemDisk(), FLAGS_summary, OneSummary(summaries));
  }
  LOG(INFO) << "the report is " << (report / "report.html").string();
  PrintLine("finish training");
}

}  // namespace

Command SimulateCommand() {
  return {.name = "simulate",
          .summary = "Train with all servers and trainers in this process, and report on it",
          .usage = "--trainers=M [--sweep=LISTS] [TRAIN_FLAGS]",
          .example =
              "--trainers=100 --strategy=fedavg --cohort=10 --data_dir=mnist --batch_size=10 "
              "--base_lr=0.1 --sweep='partition=iid,shards'",
          .flags = AllOf({{"trainers", "pservers", "readers", "sweep"},
                          TrainFlags(),
                          {"threads", "timeout_secs", "startup_timeout_secs", "metrics_endpoint",
                           "allow_insecure"}}),
          .run = RunSweep};
}

}  // namespace rowhouse
