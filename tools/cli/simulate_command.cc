#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/flag_groups.h"
#include "tools/report/report.h"
#include "tools/report/sweep.h"
#include "worker/job/idle_settings.h"
#include "worker/job/outputs.h"
#include "worker/job/resolve.h"
#include "worker/job/simulate.h"

namespace rowhouse {
namespace {

// Each run of a sweep has folders of its own.
JobConfig ConfigOfRun(const CommandFlags& flags, const Settings& run, size_t index) {
  const OptionNames allowed =
      AllOf({Tagged(JobConfig::kResult | JobConfig::kSwept), {"trainers", "pservers"}});
  JobConfig config = static_cast<const JobConfig&>(flags);
  for (const auto& [name, value] : run) {
    if (std::ranges::count(allowed, name) == 0) {
      flags.sweep.Refuse(fmt::format(
          "{} is no flag that shapes the result; see `rowhouse help simulate`", Quote(name)));
    }
    config.all[name].Parse(value);
  }
  if (run.empty()) return config;
  const std::string folder = fmt::format("run_{}", index + 1);
  config.model_dir = Path(*config.model_dir) / folder;
  if (config.snapshot_dir.given()) config.snapshot_dir = Path(*config.snapshot_dir) / folder;
  return config;
}

// The last run's, with all of them under "runs".
std::string SummaryOfSweep(std::span<const std::string> summaries) {
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(summaries.back());
  for (const std::string& summary : summaries) json["runs"].push_back(Json::parse(summary));
  return json.dump(2) + "\n";
}

void RunSweep(CommandFlags& flags, const Operands& /*operands*/) {
  const bool sweeps = !flags.sweep->empty();
  const std::vector<Settings> runs = sweeps ? ParseSweep(*flags.sweep) : std::vector<Settings>(1);
  CheckOutputFile(flags.summary);
  std::vector<JobPlan> plans;
  plans.reserve(runs.size());
  for (const Settings& run : runs)
    plans.push_back(PlanSimulation(ConfigOfRun(flags, run, plans.size())));
  WarnOfIdleSettings(*plans[0].config);
  LOG_IF(WARNING, plans.size() > 1 && plans[1].privacy.enabled())
      << "each run of a sweep has its own ledger; if all results are shared, their epsilons add up";
  Console console(flags);
  const Path report = *flags.model_dir;
  SystemDisk().MakeFolder(report);
  CheckWritable(SystemDisk(), report / "report.html");

  Simulator simulator;
  std::vector<std::string> summaries;
  for (size_t index = 0; index < runs.size(); ++index) {
    std::string shown = fmt::format("run {} of {}:", index + 1, runs.size());
    for (const auto& [name, value] : runs[index]) shown += fmt::format(" --{}={}", name, value);
    if (sweeps) PrintLine(shown);
    summaries.push_back(simulator.Run(plans[index], console).ToJson());
    // After each, so that a run which fails loses none before it.
    WriteReport(report, summaries);
    if (!flags.summary->empty())
      PublishFile(SystemDisk(), *flags.summary,
                  sweeps ? SummaryOfSweep(summaries) : summaries.back());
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
