// The strategies that save traffic, as users run them.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::json;

const Flags kJob = {"--data_dir=numbers",   "--trainers=4",        "--pass_num=2",
                    "--optimizer=momentum", "--weight_decay=1e-4", "--warmup=0.1"};
const Flags kHierarchy = {"--strategy=hierarchical", "--clusters=2", "--global_every=3"};
const std::vector<Flags> kStrategies = {
    kHierarchy,
    kHierarchy + Flags{"--push_fraction=0.01"},
    {"--push_fraction=0.01"},
    {"--strategy=local_sgd"},
    {"--strategy=gossip", "--mix_momentum"},
    {"--strategy=gossip", "--gossip_mix=sender", "--gossip_alpha=0.45", "--global_every=5"}};

class LittleTraffic : public ::testing::Test {
 protected:
  // The last step of a pass has batches for only some of the trainers.
  LittleTraffic() {
    folder_.Write("numbers/train.csv", NumberRows(407, 1));
    folder_.Write("numbers/test.csv", NumberRows(200, 2));
  }

  ProcessResult Try(const Flags& flags) const {
    return RunProcess(flags, {.folder = folder_.path()});
  }

  // Returns the summary, with the weights' hash.
  Json Run(const Flags& flags) {
    result_ = Try(flags + Flags{"--summary=summary.json"});
    EXPECT_EQ(result_.status, 0) << result_;
    Json summary = Json::parse(folder_.Read("summary.json"));
    summary["weights"] =
        std::hash<std::string>()(folder_.Read("model_/epoch_2/weights.safetensors"));
    return summary;
  }

  const TempFolder folder_;
  ProcessResult result_;
};

TEST_F(LittleTraffic, SimulationAndProcessesLearnToTheSameBytes) {
  for (const Flags& strategy : kStrategies) {
    const Json simulated = Run(Flags{"simulate"} + kJob + strategy);
    EXPECT_EQ(Run(Flags{"launch", "--pservers=3"} + kJob + strategy)["weights"],
              simulated["weights"])
        << strategy.back();
    EXPECT_GT(simulated["history"][1]["accuracy"], 0.6) << strategy.back();
  }
}

TEST_F(LittleTraffic, ResumingMidPassRestoresMomentumAndError) {
  int job = 0;
  for (const Flags& strategy : kStrategies) {
    const Json unbroken = Run(Flags{"simulate"} + kJob + strategy);
    const std::string snapshots = fmt::format("snapshots_{}", ++job);
    const Flags flags =
        kJob + strategy + Flags{"--pservers=2", "--snapshot_steps=5", "--snapshot_dir", snapshots};
    EXPECT_EQ(Run(Flags{"simulate"} + flags)["weights"], unbroken["weights"]) << strategy.back();
    // Without the last two on one server, all must go back to one that has steps after it.
    const Path server = folder_ / snapshots / "server_0";
    const std::vector<int> steps = SnapshotSteps(server);
    ASSERT_EQ(steps.size(), 3);
    for (const int step : {steps[0], steps[1]}) remove_all(server / fmt::format("step_{}", step));
    const Json resumed = Run(Flags{"launch"} + flags);
    EXPECT_THAT(result_.err, HasSubstr("resuming from the snapshot"));
    EXPECT_GT(resumed["examples"], 0);
    EXPECT_EQ(resumed["weights"], unbroken["weights"]) << strategy.back();
  }
}

TEST_F(LittleTraffic, AClusterWithoutRowsDilutesNothing) {
  for (const int id : {0, 1, 2, 3})
    folder_.Write(fmt::format("{}.csv", id), NumberRows(id == 3 ? 40 : 0, 1));
  const Flags flags = Flags{"simulate", "--pservers=2"} + kJob +
                      Flags{"--data_dir={id}.csv", "--data_split=own", "--classes=3"};
  EXPECT_EQ(Run(flags + kHierarchy)["weights"], Run(flags)["weights"]);
  folder_.Write("1.csv", "");
  EXPECT_THAT(Try(flags).err, HasSubstr("no rows and no header"));
}

TEST_F(LittleTraffic, CountsTheBytesOnEachLevel) {
  // mlp on four numbers and three classes, for 2 x 82 batches; and 2 x 7 means of two clusters.
  constexpr double kModelBytes = 4 * (5 * 200 + 201 * 200 + 201 * 3);
  const Json dense = Run(Flags{"simulate"} + kJob + kHierarchy);
  EXPECT_NEAR(dense["bytes_cluster_to_global"].get<double>() / kModelBytes, 28, 0.5);
  EXPECT_NEAR(dense["bytes_worker_to_cluster"].get<double>() / kModelBytes, 164 + 30, 2);
  EXPECT_EQ(dense["history"][1]["bytes_cluster_to_global"], dense["bytes_cluster_to_global"]);
  for (const char* file : {"summary.csv", "rounds.csv"}) {
    EXPECT_THAT(folder_.Read(Path("model_") / file), HasSubstr("bytes_cluster_to_global"));
  }
  EXPECT_THAT(folder_.Read("model_/report.html"), HasSubstr("bytes cluster to global"));

  const Flags images =
      Flags{"simulate"} + kJob + Flags{"--data_dir=" + FashionMnist(), "--batch_size=3000"};
  const double whole = Run(images)["bytes_worker_to_cluster"];
  const Json sparse = Run(images + Flags{"--push_fraction=0.01"});
  EXPECT_GT(whole / sparse["bytes_worker_to_cluster"].get<double>(), 40);
  EXPECT_EQ(sparse["bytes_cluster_to_global"], 0);
}

TEST_F(LittleTraffic, RefusesWhatCannotWork) {
  const Flags simulate = Flags{"simulate"} + kJob;
  const std::vector<std::pair<Flags, std::string>> cases = {
      {simulate + kHierarchy + Flags{"--clusters=3"}, "4 trainers do not divide"},
      {simulate + Flags{"--strategy=gossip", "--optimizer=adam"}, "sgd or momentum"},
      {simulate + Flags{"--strategy=gossip", "--gossip_alpha=0.5"}, "--gossip_mix=sender"},
      {simulate + Flags{"--strategy=async", "--push_fraction=0.1"}, "sync and hierarchical"},
      {{"--push_fraction=0.1"}, "dense networks"}};
  for (const auto& [flags, cause] : cases) {
    const ProcessResult result = Try(flags);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace rowhouse
