#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <cctype>

#include "ps/base/fail.h"
#include "ps/plan/plan.h"
#include "ps/wire/limits.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/train_flags.h"
#include "tools/job/job_folder.h"
#include "tools/train/data_source.h"
#include "worker/data/input_files.h"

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
  for (const std::string_view flag : {"train_dir", "test_dir", "vocab_text_path", "vocab_tag_path",
                                      "input", "test_input", "data_dir"}) {
    if (FlagGiven(flag) && FindPipe(FlagInfo(flag).current_value)) {
      RefuseFlag(flag,
                 "a job's processes cannot each read a pipe or device; save it to a file first");
    }
  }
  if (FLAGS_trainers > 1 && options.trainer.split == DataSplit::kOwn && !options.partition &&
      !NamesTrainers(options)) {
    LOG(INFO) << "each trainer will train on all rows at the same path; where they share a disk, "
                 "put {id} in the path or give --partition";
  }
}

Job JobFromFlags() {
  CheckFlagRange("trainers", 1, kLargestGroup);
  CheckProcessFlags();
  const std::vector<Endpoint> servers = ChooseServers();
  const TrainOptions options =
      TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
  Job job{.pservers = static_cast<uint32_t>(servers.size()),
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

std::string ShellWord(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

void MakeJob(const Operands& /*operands*/) {
  CheckFlagNotEmpty("out");
  const Job job = JobFromFlags();
  WriteJob(SystemDisk(), FLAGS_out, job);
  for (const JobProcess& process : job.Processes()) {
    fmt::print("rowhouse train --job={}\n", ShellWord(Path(FLAGS_out) / process.name()));
  }
}

}  // namespace

Command JobCommand() {
  return {.name = "job",
          .summary = "Write a folder of settings and keys for each process of a job",
          .usage = "--out=DIR --pservers=N --trainers=M [TRAIN_FLAGS]",
          .example = "--out=job --trainers=2 --strategy=fedavg --network=ctr --data_dir='site{id}'",
          .flags = AllOf({{"out", "pservers", "trainers", "readers"}, JobFlags()}),
          .run = MakeJob};
}

}  // namespace rowhouse
