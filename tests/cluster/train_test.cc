// What training gives, locally and on real servers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;

const Flags kAdagrad = {"--optimizer=adagrad", "--word_dropout=0.1"};

nlohmann::json SummaryOf(const Cluster& cluster, const std::string& file = "summary.json") {
  return nlohmann::json::parse(cluster.folder().Read(file));
}

std::string WeightsOn(int servers, int trainers, const Flags& flags) {
  const Cluster cluster(servers, trainers);
  cluster.Run(flags);
  return cluster.Weights();
}

TEST(Train, PrintsTheBenchmarksLines) {
  const ProcessResult result = Cluster().Start({"--print_batch=25", "--pass_num=1"})->Wait();
  EXPECT_THAT(result.out,
              MatchesRegex("run local training\nepoch_1 start\n"
                           "TRAIN --> pass: 0 batch_num: 50 avg_cost: [0-9.]+, acc: [01]\\.[0-8]\n"
                           "TRAIN --> pass: 0 batch_num: 175 avg_cost: [0-9.]+, acc: [01]\\.[0-8]\n"
                           "epoch:1 num_steps:39 time_cost\\(s\\):[0-9]+\\.[0-9]{6}\n"
                           "finish training\n"));
}

TEST(Train, LearnsFromRowsSortedByTagAndSummarises) {
  const Cluster cluster;
  const Flags flags = {"--pass_num=8", "--batch_size=7", "--test_dir=test_data",
                       "--summary=summary.json"};
  ASSERT_EQ(cluster.Start(kAdagrad + flags)->Wait().status, 0);
  const nlohmann::json summary = SummaryOf(cluster);
  EXPECT_EQ(summary["examples"], 8 * 200);
  EXPECT_EQ(summary["settings"]["base_lr"], 0.01);
  EXPECT_EQ(summary["settings"]["optimizer"], "adagrad");
  EXPECT_EQ(summary["history"][7]["index"], 8);
  EXPECT_LT(summary["history"][7]["loss"], summary["history"][0]["loss"]);
  EXPECT_GT(summary["history"][7]["accuracy"], 0.8);
}

TEST(Train, OneTrainerGivesTheSameBytesLocallyAndOnAnyServers) {
  for (const Flags& flags : {Flags{}, kAdagrad}) {
    const Cluster local;
    ASSERT_EQ(local.Start(flags)->Wait().status, 0);
    EXPECT_TRUE(local.Weights(1) != local.Weights(2));
    for (const int servers : {1, 2, 3})
      EXPECT_TRUE(WeightsOn(servers, 1, flags) == local.Weights());
  }
}

TEST(Train, TwoTrainersGiveTheSameBytesOnAnyServersEvenEmptyOnes) {
  const std::string weights = WeightsOn(1, 2, kAdagrad);
  for (const int servers : {1, 2, 3, 9}) EXPECT_TRUE(WeightsOn(servers, 2, kAdagrad) == weights);
  EXPECT_TRUE(WeightsOn(1, 2, kAdagrad + Flags{"--seed=2"}) != weights);
}

TEST(Train, GivesTheSameBytesWhenProcessesAreLateOrSlow) {
  const Flags flags = {"--pass_num=30", "--batch_size=2"};
  const Cluster prompt(2, 2);
  prompt.Run(flags);

  const Cluster cluster(2, 2);
  const auto first = cluster.Trainer(1, flags + Flags{"--print_batch=1"}, /*leash=*/32 << 10);
  first->WaitForOutput("run trainer");
  const auto early_server = cluster.Server(1);
  early_server->WaitForOutput("run pserver");
  const auto second = cluster.Trainer(0, flags);
  second->WaitForOutput("run trainer");
  const auto late_server = cluster.Server(0);
  first->WaitForOutput("epoch_2 start");
  first->Signal(SIGSTOP);
  EXPECT_FALSE(Eventually([&] { return !second->Running(); }, std::chrono::milliseconds(500)));
  first->Signal(SIGCONT);
  for (Process* process : {&*first, &*second, &*early_server, &*late_server}) {
    EXPECT_EQ(process->Wait().status, 0);
  }
  EXPECT_TRUE(cluster.Weights(30) == prompt.Weights(30));
}

TEST(Train, CompletesWithTrainersOfTenSevenAndNoBatches) {
  const Cluster cluster(2, 3);
  const std::vector<int> rows = {50, 35, 0};
  std::vector<std::unique_ptr<Process>> processes;
  for (int id = 0; id < 3; ++id) {
    const std::string name = std::to_string(id);
    cluster.folder().Write(name + "/rows.csv", IdRows(rows[id]));
    processes.push_back(cluster.Trainer(
        id, {"--data_split=own", "--train_dir", name, "--summary", name + ".json"}));
  }
  processes.push_back(cluster.Server(0));
  processes.push_back(cluster.Server(1));
  for (const auto& process : processes) ASSERT_EQ(process->Wait().status, 0) << process->Wait();
  for (int id = 0; id < 3; ++id) {
    EXPECT_EQ(SummaryOf(cluster, std::to_string(id) + ".json")["examples"], 2 * rows[id]);
  }
}

TEST(Train, ATrainerWithoutABatchDoesNotDiluteTheMean) {
  const Flags one_batch = {"--batch_size=200"};
  EXPECT_TRUE(WeightsOn(2, 3, one_batch) == WeightsOn(1, 1, one_batch));
}

TEST(Train, SaysThatItDivergedAndSavesNothing) {
  const Cluster cluster(2, 1);
  const Flags flags = {"--base_lr=1e38"};
  const auto servers = std::array{cluster.Server(0), cluster.Server(1)};
  for (const ProcessResult& result :
       {cluster.Start(flags)->Wait(), cluster.Trainer(0, flags)->Wait(), servers[0]->Wait()}) {
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("diverged"));
  }
  EXPECT_TRUE(is_empty(cluster.folder() / "model_"));
}

TEST(Train, RefusesSenselessFlagsInOneLine) {
  const Cluster cluster;
  for (const std::string flag :
       {"--batch_size=0",   "--pass_num=0",        "--base_lr=-1",       "--base_lr=nan",
        "--neg_size=0",     "--print_batch=0",     "--num_devices=0",    "--role=boss",
        "--trainer_id=1",   "--optimizer=best",    "--word_dropout=1",   "--timeout_secs=0",
        "--tag_column=1",   "--strategy=best",     "--staleness=-1",     "--local_steps=0",
        "--momentum=1",     "--clip=-1",           "--weight_decay=-1",  "--warmup=100",
        "--lr_drops=50,80", "--lr_drops=0.5,,0.8", "--lr_drops=0.5;0.8", "--lr_drops=nan"}) {
    const ProcessResult result = cluster.Start({flag})->Wait();
    EXPECT_EQ(result.status, 2) << flag;
    EXPECT_THAT(result.err,
                MatchesRegex("rowhouse: " + flag.substr(0, flag.find('=')) + "[^\n]*\n"));
  }
  EXPECT_EQ(cluster.Start({"--model_dir=vocab_tag.txt"})->Wait().status, 2);
  EXPECT_EQ(cluster.Start({"--summary=absent/summary.json"})->Wait().status, 2);
  EXPECT_FALSE(exists(cluster.folder() / "model_/epoch_1"));
}

TEST(Train, AcceptsTheParallelFlagOfTheBenchmark) {
  const Cluster cluster;
  ASSERT_EQ(cluster.Start({"--hid_dim=8"})->Wait().status, 0);
  const std::string usual = cluster.Weights();
  ASSERT_EQ(cluster.Start({"--hid_dim=8", "--parallel", "1"})->Wait().status, 0);
  EXPECT_TRUE(cluster.Weights() == usual);
}

}  // namespace
}  // namespace rowhouse
