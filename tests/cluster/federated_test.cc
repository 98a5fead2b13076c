// Federated jobs as users run them.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/cluster/federated.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::json;

const Flags kFashion = {"--data_dir=" + FashionMnist()};

TEST_F(Federated, SimulationAndProcessesGiveTheSameBytes) {
  const Flags text = {"--strategy=fedavg", "--hid_dim=8", "--test_dir=test_data"};
  for (const Flags& job :
       {kFedAvg + Flags{"--partition=dirichlet", "--server_optimizer=adam"},
        kFedAvg + Flags{"--secure_aggregation"}, text + Flags{"--encoder=bag", "--ngrams=2"},
        text + Flags{"--secure_aggregation"}}) {
    const Flags flags = job + Flags{"--trainers=4", "--cohort=3", "--rounds=3"};
    const Json simulated = Run(Flags{"simulate", "--model_dir=a"} + flags);
    const Json launched = Run(Flags{"launch", "--pservers=2", "--model_dir=b"} + flags);
    EXPECT_EQ(Weights("a", 3), Weights("b", 3)) << job.back();
    EXPECT_EQ(simulated["examples"], launched["examples"]);
    EXPECT_EQ(simulated["history"][2]["accuracy"].get<double>(),
              launched["history"][2]["accuracy"]);
    EXPECT_TRUE(launched.at("rounds_to_target").is_null());
  }
}

TEST_F(Federated, OtherStrategiesAreSimulatedToTheSameBytesToo) {
  for (const std::string strategy : {"sync", "geo"}) {
    const Flags flags = {"--strategy",         strategy,       "--trainers=3",
                         "--data_dir=numbers", "--pass_num=2", "--partition=shards"};
    EXPECT_EQ(Run(Flags{"simulate", "--model_dir=a"} + flags)["examples"], 1200);
    Run(Flags{"launch", "--pservers=2", "--model_dir=b"} + flags);
    EXPECT_EQ(Weights("a", 2), Weights("b", 2)) << strategy;
  }
}

TEST_F(Federated, TheFilesOfAPartitionGiveWhatTheFlagGives) {
  ASSERT_EQ(Start({"partition", "--data_dir=numbers", "--trainers=3", "--partition=shards",
                   "--out=parts"})
                ->Wait()
                .status,
            0);
  const Flags flags = Flags{"simulate", "--trainers=3", "--rounds=2"} + kFedAvg;
  Run(flags + Flags{"--partition=shards", "--model_dir=a"});
  Run(flags + Flags{"--data_dir=parts/client_{id}", "--model_dir=b"});
  EXPECT_EQ(Weights("a", 2), Weights("b", 2));
}

TEST_F(Federated, StopsAtTheTargetAndTrainersSaveEveryFewRounds) {
  const Json summary = Run(Flags{"launch", "--trainers=2", "--target_accuracy=0.9",
                                 "--save_every=2", "--local_steps=4"} +
                           kFedAvg);
  const int rounds = summary["rounds_to_target"];
  ASSERT_GT(rounds, 2);
  EXPECT_EQ(summary["history"].size(), rounds);
  EXPECT_GE(summary["history"].back()["accuracy"], 0.9);
  EXPECT_LT(summary["history"][rounds - 2]["accuracy"], 0.9);
  for (const int round : {2, rounds})
    EXPECT_EQ(Weights("model_/trainer_1", round), Weights("model_", round));
  EXPECT_FALSE(exists(folder() / "model_/trainer_1/epoch_1"));
}

TEST_F(Federated, AKilledSchedulerOrServerResumesToTheSameBytes) {
  const Flags flags = {"--rounds=60", "--server_optimizer=momentum", "--server_lr=0.2",
                       "--snapshot_steps=7"};
  Run(Flags{"simulate", "--trainers=2", "--model_dir=unbroken", "--snapshot_dir=unbroken"} +
      kFedAvg + flags);
  for (const std::string victim : {"scheduler", "pserver"}) {
    Flags own;
    Job job = HeldAtRound(17, 60, [&](const std::string& name) {
      return own = flags + Flags{"--snapshot_dir", victim + name, "--model_dir", victim};
    });
    job[victim] = nullptr;
    job[victim] = Member(victim, 0, own);
    job["scheduler"]->Signal(SIGCONT);
    job["scheduler"]->WaitForOutput("resuming from the snapshot");
    for (const auto& [name, process] : job)
      EXPECT_EQ(process->Wait().status, 0) << process->Output();
    EXPECT_EQ(Weights(victim, 60), Weights("unbroken", 60));
  }
}

TEST_F(Federated, SigtermToEveryProcessSpoilsNoRound) {
  const Flags flags = {"--rounds=60", "--server_optimizer=adam", "--server_lr=0.01"};
  for (const Flags& protection : {Flags{}, Flags{"--secure_aggregation"}}) {
    const std::string kind = protection.empty() ? "plain" : "secure";
    Run(Flags{"simulate", "--trainers=2", "--model_dir=unbroken"} + kFedAvg + flags + protection);
    Flags own;
    Job job = HeldAtRound(17, 60, [&](const std::string& name) {
      return own = flags + protection +
                   Flags{"--snapshot_dir", Path(kind + "_snapshots") / name, "--model_dir", kind};
    });
    // The signals should come while a round waits for the other trainer. Nothing shows that it
    // does, and if they come sooner the test only proves less.
    job["other"]->Signal(SIGSTOP);
    job["scheduler"]->Signal(SIGCONT);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    for (const std::string name : {"scheduler", "pserver", "trainer", "other"})
      job[name]->Signal(SIGTERM);
    job["other"]->Signal(SIGCONT);
    for (const auto& [name, process] : job) EXPECT_EQ(process->Wait().status, 1) << name;
    EXPECT_THAT(job["scheduler"]->Output(), HasSubstr("stopped by SIGTERM"));
    job = StartAll(own);
    for (const auto& [name, process] : job)
      EXPECT_EQ(process->Wait().status, 0) << process->Output();
    EXPECT_TRUE(Weights(kind, 60) == Weights("unbroken", 60)) << job["scheduler"]->Output();
  }
}

TEST_F(Federated, TheLastSnapshotExportsAsTheSavedModel) {
  for (const Flags& job :
       {kFedAvg, Flags{"--strategy=fedavg", "--hid_dim=8", "--secure_aggregation"}}) {
    const std::string name = job == kFedAvg ? "numbers_job" : "text_job";
    Run(Flags{"simulate", "--trainers=2", "--pservers=2", "--rounds=2", "--snapshot_dir", name} +
        job);
    ASSERT_EQ(Start({"export", "--snapshot_dir", name, "--out", name + "_out"})->Wait().status, 0);
    EXPECT_EQ(folder().Read(name + "_out/weights.safetensors"), Weights("model_", 2));
  }
}

TEST_F(Federated, AKilledTrainerIsLeftBehindAndMayRejoin) {
  const Flags flags = {"--rounds=1000000", "--timeout_secs=2"};
  const auto server = Member("pserver", 0, flags);
  const auto scheduler = Member("scheduler", 0, flags);
  const auto steady = Member("trainer", 0, flags);
  auto flaky = Member("trainer", 1, flags);
  scheduler->WaitForOutput("round:2 trainers:2");
  flaky = nullptr;
  scheduler->WaitForOutput("without trainer 1: it has been silent");
  scheduler->WaitForOutput(" trainers:1 ");
  flaky = Member("trainer", 1, flags);
  flaky->WaitForOutput("round:");
  scheduler->Signal(SIGINT);
  for (Process* process : {scheduler.get(), server.get(), steady.get(), flaky.get()}) {
    EXPECT_EQ(process->Wait().status, 1) << process->Output();
  }
}

TEST_F(Federated, ATrainerThatComputesForLongerThanTheTimeoutIsCounted) {
  double seconds = 0;
  for (int steps = 50'000; seconds < 1.5; steps *= 2) {
    const Json round = Run(
        Flags{"launch", "--rounds=1", "--timeout_secs=1", "--local_steps", std::to_string(steps)} +
        kFedAvg)["history"][0];
    ASSERT_EQ(round["trainers"], 1);
    seconds = round["seconds"];
  }
}

TEST_F(Federated, OnlyATrainersOwnLogQuotesItsData) {
  folder().Write("bad.csv", NumberRows(300, 1) + "1,2,Ms Secret,4,0\n");
  const auto server = Member("pserver", 0, {});
  const auto scheduler = Member("scheduler", 0, {});
  server->WaitForOutput("run pserver");
  scheduler->WaitForOutput("run scheduler");
  EXPECT_THAT(Member("trainer", 1, {"--data_dir=bad.csv"})->Wait().err, HasSubstr("Secret"));
  for (Process* process : {scheduler.get(), server.get()}) {
    EXPECT_THAT(process->Wait().err,
                testing::AllOf(HasSubstr("trainer 1 failed"), testing::Not(HasSubstr("Secret"))));
  }
}

TEST_F(Federated, ColumnsInAnotherOrderAreRefused) {
  folder().Write("0.csv", NumberRows(50, 1));
  folder().Write("1.csv", NumberRows(50, 2).replace(0, 3, "b,a"));
  for (const std::string strategy : {"fedavg", "sync"}) {
    const ProcessResult result = Start({"launch", "--trainers=2", "--data_dir={id}.csv",
                                        "--data_split=own", "--strategy", strategy})
                                     ->Wait();
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("columns"));
  }
}

TEST_F(Federated, NodesWithoutARoleAreGivenOneAndTheJob) {
  const Flags flags =
      kFedAvg + Flags{"--pservers=2", "--trainers=2", "--rounds=2", "--partition=iid"};
  std::vector<std::unique_ptr<Process>> job(5);
  for (auto& node : job) {
    node = Start(Flags{"--scheduler_endpoint", scheduler_} +
                 (&node == &job[2] ? flags + Flags{"--role=scheduler"} : Flags{"--role=auto"}));
  }
  for (const auto& process : job) EXPECT_EQ(process->Wait().status, 0) << process->Output();
  Run(Flags{"simulate", "--model_dir=a"} + flags);
  EXPECT_EQ(Weights("a", 2), Weights("model_", 2));
}

TEST_F(Federated, ATrainerThatDisagreesEndsTheJobBeforeItBegins) {
  const auto server = Member("pserver", 0, {});
  const auto scheduler = Member("scheduler", 0, {});
  server->WaitForOutput("run pserver");
  scheduler->WaitForOutput("run scheduler");
  const auto wrong = Member("trainer", 1, {"--local_epochs=2"});
  EXPECT_EQ(wrong->Wait().status, 2);
  for (Process* process : {wrong.get(), scheduler.get(), server.get()}) {
    EXPECT_NE(process->Wait().status, 0);
    EXPECT_THAT(process->Output(), HasSubstr("local_epochs is 2, not 1"));
  }
}

TEST_F(Federated, RefusesWhatCannotWorkOrCannotKeepItsPromise) {
  const Flags simulate = Flags{"simulate", "--trainers=4"};
  const Flags fedavg = simulate + Flags{"--strategy=fedavg"};
  const std::vector<std::pair<Flags, std::string>> cases = {
      {fedavg + Flags{"--cohort=5"}, "--cohort=5: must be from 1 to the whole population"},
      {simulate + kFedAvg + Flags{"--partition=shards", "--shards_per_client=200"}, "shards"},
      {Flags{"launch", "--trainers=2", "--partition=shards", "--shards_per_client=400"} + kFedAvg,
       "shards"},
      {fedavg + Flags{"--target_accuracy=0.5"}, "needs test data"},
      {simulate + Flags{"--secure_aggregation"}, "only --strategy=fedavg"},
      {fedavg + Flags{"--secure_aggregation", "--cohort=1"}, "hides nothing"},
      {fedavg + Flags{"--secure_aggregation", "--secure_threshold=2"}, "from 3 to 4"},
      {fedavg + Flags{"--secure_aggregation", "--encoder=bag", "--ngrams=2"}, "would reveal words"},
      {fedavg + Flags{"--dp_sigma=1", "--encoder=bag", "--ngrams=2"}, "would reveal words"},
      {simulate + Flags{"--dp_sigma=1"}, "for one trainer"},
      {{"--dp_sigma=1", "--input=x"}, "not private"},
      {simulate + kFedAvg + Flags{"--dp_sigma=1", "--data_split=own"}, "the same rows"},
      {{"--data_dir=numbers", "--classes=2"}, "the label 2"},
      {{"--dp_clip=1"}, "without noise"},
      {fedavg + Flags{"--dp_sigma=1", "--dp_clip=1e10"}, "--dp_clip=10000000000: must be"},
      {{"--network=mlp"}, "give --data_dir"},
      {fedavg + Flags{"--sweep=cohort=2,9"}, "--cohort=9"},
      {fedavg + Flags{"--sweep=model_dir=a,b"}, "no flag that shapes the result"}};
  for (const auto& [flags, cause] : cases) EXPECT_THAT(Refusal(flags), HasSubstr(cause));
  EXPECT_FALSE(exists(folder() / "model_/run_1"));
}

TEST_F(Federated, ADivergedRunSaysSoAndSavesNothing) {
  for (const std::string command : {"simulate", "launch"}) {
    const ProcessResult result =
        Start(Flags{command, "--trainers=2"} + kFedAvg + Flags{"--base_lr=1e30"})->Wait();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("diverged"));
  }
  EXPECT_FALSE(exists(folder() / "model_/current.json"));
}

TEST_F(Federated, ASweepRunsEveryCombinationAndReportsOnAll) {
  const Json summary =
      Run(Flags{"simulate", "--trainers=4", "--rounds=2", "--sweep=cohort=1,2;base_lr=0.1,0.01"} +
          kFedAvg);
  ASSERT_EQ(summary["runs"].size(), 4);
  EXPECT_EQ(summary["runs"][2]["settings"]["cohort"], 2);
  EXPECT_EQ(std::ranges::count(folder().Read("model_/rounds.csv"), '\n'), 1 + 4 * 2);
  EXPECT_THAT(folder().Read("model_/report.html"), HasSubstr("<svg"));
  Run(Flags{"simulate", "--trainers=4", "--rounds=2", "--cohort=2", "--model_dir=alone"} + kFedAvg);
  EXPECT_EQ(Weights("alone", 2), Weights("model_/run_3", 2));
}

TEST_F(Federated, ASweepOverStrategiesTestsEveryRun) {
  const Json summary = Run({"simulate", "--trainers=2", "--rounds=1", "--pass_num=1", "--hid_dim=8",
                            "--test_dir=test_data", "--sweep=seed=1,2;strategy=sync,fedavg"});
  ASSERT_EQ(summary["runs"].size(), 4);
  for (const Json& run : summary["runs"])
    EXPECT_TRUE(run["history"][0].contains("accuracy")) << run["settings"];
}

TEST_F(Federated, MemoryFollowsNeitherThePopulationNorTheRounds) {
  const auto peak = [&](const Flags& more) {
    Run(Flags{"simulate", "--cohort=5", "--local_steps=1"} + kFedAvg + more);
    return static_cast<double>(result_.peak_bytes);
  };
  // Each client's model takes 170 KB.
  EXPECT_NEAR(peak({"--trainers=600", "--rounds=400"}), peak({"--trainers=10", "--rounds=10"}),
              15e6);
}

TEST_F(Federated, LearnsFashionMnistFromSkewedClients) {
  const Json summary =
      Run(Flags{"simulate", "--strategy=fedavg", "--trainers=100", "--cohort=10", "--rounds=8",
                "--batch_size=10", "--base_lr=0.05", "--partition=mixed"} +
          kFashion);
  EXPECT_GT(summary["history"].back()["accuracy"], 0.68);
}

TEST_F(Federated, AHundredSnapshotsOfALongJobFitItsMessages) {
  folder().Write("two.csv", "label,x\n0,0.1\n1,0.9\n");
  const Flags flags = {"simulate",           "--strategy=fedavg",  "--network=softmax",
                       "--data_dir=two.csv", "--rounds=2300",      "--snapshot_dir=s",
                       "--snapshot_steps=8", "--snapshot_keep=100"};
  Run(flags);
  EXPECT_EQ(Run(flags)["history"].back()["index"], 2300);
}

}  // namespace
}  // namespace rowhouse
