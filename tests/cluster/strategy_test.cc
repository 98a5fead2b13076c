// Strategies, optimisers and schedules, as real processes.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "ps/base/error.h"
#include "ps/client/inspect.h"
#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

const Flags kSmall = {"--hid_dim=100"};
const Flags kSchedule = {"--warmup=0.2", "--lr_drops=0.5, 0.8", "--lr_decay"};

std::string LocalWeights(const Flags& flags) {
  const Cluster cluster;
  const ProcessResult result = cluster.Start(kSmall + flags)->Wait();
  EXPECT_EQ(result.status, 0) << result;
  return cluster.Weights();
}

std::string WeightsOn(int servers, int trainers, const Flags& flags) {
  const Cluster cluster(servers, trainers);
  cluster.Run(kSmall + flags);
  return cluster.Weights();
}

TEST(Strategies, EachLearnsOnServersAndLocally) {
  for (const std::string strategy : {"sync", "async", "ssp", "geo"}) {
    const Flags flags = {"--strategy=" + strategy, "--local_steps=6", "--optimizer=adagrad",
                         "--margin=0.5",           "--pass_num=10",   "--test_dir=test_data",
                         "--summary=summary.json"};
    for (const Flags& placement : {Flags{"train"}, {"launch", "--pservers=2", "--trainers=3"}}) {
      const Cluster cluster;
      const ProcessResult result =
          RunProcess(placement + flags, {.folder = cluster.folder().path()});
      ASSERT_EQ(result.status, 0) << result;
      const auto summary = nlohmann::json::parse(cluster.folder().Read("summary.json"));
      EXPECT_EQ(summary["examples"], 10 * 200);
      EXPECT_GT(summary["history"][9]["accuracy"], 0.8) << strategy << ", " << placement[0];
    }
  }
}

TEST(Strategies, LocallyAsyncAndSspAreSync) {
  const std::string sync = LocalWeights(kSchedule);
  EXPECT_TRUE(LocalWeights(kSchedule + Flags{"--strategy=async"}) == sync);
  EXPECT_TRUE(LocalWeights(kSchedule + Flags{"--strategy=ssp"}) == sync);
}

TEST(Geo, GivesTheSameBytesFromRunToRunAndOnAnyServers) {
  const Flags geo =
      kSchedule + Flags{"--strategy=geo", "--local_steps=3", "--optimizer=adam", "--hid_dim=500"};
  const std::string weights = WeightsOn(1, 3, geo);
  for (const int servers : {1, 2, 3}) EXPECT_TRUE(WeightsOn(servers, 3, geo) == weights);
  EXPECT_TRUE(WeightsOn(1, 3, geo + Flags{"--local_steps=4"}) != weights);
  EXPECT_TRUE(WeightsOn(2, 1, geo) == LocalWeights(geo));
}

TEST(Optimizers, EachGivesTheSameBytesUnderAScheduleLocallyAndOnAnyServers) {
  for (const std::string kind : {"sgd", "momentum", "adagrad", "rowwise_adagrad", "adam", "ftrl"}) {
    // With 500 filters, the convolution is cut into three blocks.
    const Flags flags = kSchedule + Flags{"--optimizer=" + kind, "--clip=0.05",
                                          "--weight_decay=0.01", "--hid_dim=500"};
    const std::string local = LocalWeights(flags);
    for (const int servers : {1, 2, 3}) EXPECT_TRUE(WeightsOn(servers, 1, flags) == local) << kind;
  }
}

TEST(Optimizers, EachFlagChangesTheResult) {
  std::set<std::string> results;
  for (const std::string flag :
       {"--optimizer=adam", "--optimizer=momentum", "--optimizer=rowwise_adagrad", "--momentum=0.5",
        "--weight_decay=0.01", "--clip=0.01", "--warmup=0.1", "--lr_drops=0.3",
        "--lr_drops=0.3,0.4", "--lr_decay"}) {
    EXPECT_TRUE(results.insert(LocalWeights({"--optimizer=adam", flag})).second) << flag;
  }
}

TEST(Wire, SharedMemoryGivesTheBytesOfTcp) {
  const Flags large = {"--hid_dim=1000"};
  EXPECT_TRUE(WeightsOn(2, 2, large) == WeightsOn(2, 2, large + Flags{"--shared_memory=0"}));
}

TEST(Wire, SixteenBitsHalveTheTrafficAndGiveTheSameBytesOnAnyServers) {
  const auto run = [](int servers, const std::string& precision) {
    const Cluster cluster(servers, 2);
    cluster.Run({"--wire_precision=" + precision, "--summary=summary.json"});
    const auto summary = nlohmann::json::parse(cluster.folder().Read("summary.json"));
    return std::pair(cluster.Weights(), summary.at("bytes_worker_to_cluster").get<double>());
  };
  const auto [exact, full_bytes] = run(1, "fp32");
  const auto [rounded, half_bytes] = run(1, "bf16");
  EXPECT_TRUE(rounded != exact);
  EXPECT_TRUE(rounded == run(3, "bf16").first);
  EXPECT_NEAR(half_bytes / full_bytes, 0.5, 0.02);
}

TEST(Wire, SixteenBitsAreRefusedWhereTheyDoNotApply) {
  const Cluster cluster;
  for (const Flags& job :
       {Flags{"train"}, {"launch", "--strategy=geo"}, {"launch", "--strategy=fedavg"}}) {
    const ProcessResult result =
        RunProcess(job + Flags{"--wire_precision=fp16"}, {.folder = cluster.folder().path()});
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr("--wire_precision"));
  }
}

TEST(Flags, OneOfAnotherStrategyIsTakenWithAWarning) {
  const ProcessResult result = Cluster().Start({"--local_steps=5"})->Wait();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("--local_steps has no effect under --strategy="));
}

TEST(Flags, TrainersMustAgreeOnTheStrategy) {
  const Cluster cluster(1, 2);
  const auto server = cluster.Server(0);
  const auto first = cluster.Trainer(0, {"--strategy=async"});
  const auto second = cluster.Trainer(1);
  const ProcessResult result = server->Wait();
  EXPECT_NE(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("strategy"));
}

// A server and two trainers, of which the second is stopped early in a long pass.
class StoppedTrainer : public ::testing::Test {
 protected:
  static constexpr uint64_t kSteps = 10'000;

  void Start(const Flags& strategy) {
    cluster_.folder().Write("train_data/rows.csv", IdRows(2 * kSteps));
    const Flags flags = strategy + Flags{"--pass_num=1", "--batch_size=1", "--print_batch=1",
                                         "--hid_dim=8", "--timeout_secs=1000"};
    server_ = cluster_.Server(0, {"--timeout_secs=1000"});
    running_ = cluster_.Trainer(0, flags);
    stopped_ = cluster_.Trainer(1, flags, /*leash=*/32 << 10);
    stopped_->WaitForOutput(LineOf(0));
    stopped_->Signal(SIGSTOP);
  }

  void TearDown() override {
    stopped_->Signal(SIGCONT);
    for (Process* process : {&*server_, &*running_, &*stopped_}) {
      EXPECT_EQ(process->Wait().status, 0);
    }
  }

  // A step's batch_num is (step + 10) * batch_size.
  static std::string LineOf(uint64_t step) { return fmt::format("batch_num: {} ", step + 10); }

  uint64_t Pushes() const {
    return InspectServer(ParseEndpoint(cluster_.endpoint(0)), kTestDeadline).tables.at(0).step;
  }

  // Once the server has applied none for a second.
  uint64_t PushesAtRest() const {
    uint64_t pushes = Pushes();
    while (Eventually([&] { return std::exchange(pushes, Pushes()) != pushes; }, 1s)) {
    }
    return pushes;
  }

  Cluster cluster_{1, 2};
  std::unique_ptr<Process> server_;
  std::unique_ptr<Process> running_;
  std::unique_ptr<Process> stopped_;
};

TEST_F(StoppedTrainer, DoesNotHoldUpAsync) {
  Start({"--strategy=async"});
  running_->WaitForOutput(LineOf(kSteps - 1));
  EXPECT_LT(PushesAtRest(), 2 * kSteps);
}

TEST_F(StoppedTrainer, HoldsUpSspExactlyAtItsBound) {
  constexpr uint64_t kStaleness = 7;
  Start({"--strategy=ssp", fmt::format("--staleness={}", kStaleness)});
  // The server has applied n pushes of the one, and n + staleness of the other, whose last waits.
  const uint64_t pushes = PushesAtRest();
  ASSERT_EQ((pushes - kStaleness) % 2, 0);
  const uint64_t last_step = (pushes - kStaleness) / 2 + kStaleness;
  ASSERT_LT(last_step, kSteps - 1);
  running_->WaitForOutput(LineOf(last_step));
  EXPECT_THROW(running_->WaitForOutput(LineOf(last_step + 1), 100ms), Error);
}

}  // namespace
}  // namespace rowhouse
