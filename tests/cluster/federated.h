// A folder with data, and ways to run federated jobs in it.
#ifndef TESTS_CLUSTER_FEDERATED_H_
#define TESTS_CLUSTER_FEDERATED_H_

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <csignal>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/cluster/cluster.h"

namespace rowhouse {

inline const Flags kFedAvg = {"--strategy=fedavg", "--data_dir=numbers", "--base_lr=0.1"};

class Federated : public ::testing::Test {
 protected:
  Federated() {
    folder().Write("numbers/train.csv", NumberRows(600, 1));
    folder().Write("numbers/test.csv", NumberRows(200, 2));
  }

  const TempFolder& folder() const { return cluster_.folder(); }
  std::unique_ptr<Process> Start(const Flags& flags) const {
    return std::make_unique<Process>(flags, ProcessOptions{.folder = folder().path()});
  }

  // Returns the summary.
  nlohmann::json Run(const Flags& flags) {
    result_ = Start(flags + Flags{"--summary=summary.json"})->Wait();
    EXPECT_EQ(result_.status, 0) << result_;
    return nlohmann::json::parse(folder().Read("summary.json"));
  }

  std::string Refusal(const Flags& flags) const {
    const ProcessResult result = Start(flags)->Wait();
    EXPECT_EQ(result.status, 2) << result;
    return result.err;
  }

  std::string Weights(const std::string& model_dir, int round) const {
    return folder().Read(fmt::format("{}/epoch_{}/weights.safetensors", model_dir, round));
  }

  // One process of a job with one server and two trainers.
  std::unique_ptr<Process> Member(const std::string& role, int id, const Flags& flags) const {
    return Start(kFedAvg +
                 Flags{"--role", role, "--trainer_id", std::to_string(id), "--trainers=2",
                       "--partition=iid", "--endpoints", cluster_.endpoint(0),
                       "--scheduler_endpoint", scheduler_} +
                 flags);
  }

  using Job = std::map<std::string, std::unique_ptr<Process>>;

  Job StartAll(const Flags& flags) const {
    Job job;
    for (const std::string role : {"pserver", "scheduler", "trainer"})
      job[role] = Member(role, 0, flags);
    job["other"] = Member("trainer", 1, flags);
    return job;
  }

  // A job whose scheduler is suspended after that round, and well before the last. If it gets
  // further first, another is tried under a new name.
  Job HeldAtRound(int round, int last,
                  const std::function<Flags(const std::string&)>& flags) const {
    for (int attempt = 0;; ++attempt) {
      Job job = StartAll(flags(std::to_string(attempt)));
      job["scheduler"]->WaitForOutput(fmt::format("round:{} ", round));
      job["scheduler"]->Signal(SIGSTOP);
      if (job["scheduler"]->Output().find(fmt::format("round:{} ", last - 5)) == std::string::npos)
        return job;
    }
  }

  const Cluster cluster_;
  const std::string scheduler_ = FreeEndpoint();
  ProcessResult result_;
};

}  // namespace rowhouse

#endif  // TESTS_CLUSTER_FEDERATED_H_
