// Stopping a job with snapshots and going on with it, and what is refused instead.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/cluster/durable_job.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr int kMidway = DurableJob::kSteps / 6;
const std::string kResuming = "resuming from the snapshot of step ";

void FlipMiddleByte(const Path& file) {
  std::string bytes = ReadFile(file, SIZE_MAX);
  bytes[bytes.size() / 2] ^= 1;
  std::ofstream(file, std::ios::binary) << bytes;
}

ProcessResult RunIn(const TempFolder& folder, const Flags& arguments) {
  return RunProcess(arguments, {.folder = folder.path()});
}

nlohmann::json HistoryIn(const TempFolder& folder, const Path& summary) {
  return nlohmann::json::parse(folder.Read(summary)).at("history");
}

void ExpectResumed(DurableJob& job, int step, const Flags& flags = {}) {
  job.Start(flags);
  job.AwaitEnd();
  EXPECT_THAT(job.Log(), HasSubstr(kResuming + std::to_string(step) + ","));
  EXPECT_EQ(job.Steps().at(0), step);
  EXPECT_TRUE(job.Weights() == job.UnbrokenWeights());
}

TEST(Sigterm, ToAnyProcessSavesEveryStepAndEndsAll) {
  for (const Flags& strategy : {Flags{}, Flags{"--strategy=geo", "--local_steps=2"}}) {
    for (const Member member : {kServer1, kTrainer0, kTrainer1}) {
      DurableJob job(kByHand, strategy);
      job.Start({"--snapshot_steps=100000"});
      job.AwaitStep(kMidway);
      job.process(member).Signal(SIGTERM);
      job.AwaitEnd(1);
      EXPECT_THAT(job.Log(), HasSubstr("stopped by SIGTERM"));
      ExpectResumed(job, job.Steps().back() + 1);
    }
  }
}

TEST(Sigterm, StopsALocalRunThatThenEndsWithTheSameModelAndHistory) {
  const Cluster cluster;
  const Flags flags = {"--optimizer=adam", "--pass_num=100", "--test_dir=test_data"};
  ASSERT_EQ(cluster.Start(flags + Flags{"--summary=unbroken.json"})->Wait().status, 0);
  const std::string unbroken = cluster.Weights(100);
  fs::remove_all(cluster.folder() / "model_");

  const Flags durable = flags + Flags{"--snapshot_dir=snapshots", "--summary=resumed.json"};
  const auto first = cluster.Start(durable + Flags{"--print_batch=1"}, /*leash=*/32 << 10);
  first->WaitForOutput("epoch_3 start");
  first->Signal(SIGTERM);
  EXPECT_EQ(first->Wait().status, 1);
  EXPECT_THAT(first->Output(), HasSubstr("stopped by SIGTERM; the same command resumes"));
  const ProcessResult second = cluster.Start(durable)->Wait();
  ASSERT_EQ(second.status, 0) << second;
  EXPECT_THAT(second.err, HasSubstr(kResuming));
  EXPECT_THAT(second.out, Not(HasSubstr("epoch_2 start")));
  EXPECT_TRUE(cluster.Weights(100) == unbroken);
  EXPECT_EQ(HistoryIn(cluster.folder(), "resumed.json"),
            HistoryIn(cluster.folder(), "unbroken.json"));
}

class StoppedJob : public testing::Test {
 protected:
  void SetUp() override {
    job_.Start();
    job_.AwaitStep(kMidway);
    job_.launch().Signal(SIGTERM);
    job_.AwaitEnd(1);
    steps_ = SnapshotSteps(job_.folder() / "snapshots/server_0");
    ASSERT_EQ(steps_.size(), 3);
    ASSERT_EQ(steps_[0], job_.Steps().back() + 1);
  }

  Path Layer(int step) const {
    return job_.folder() / fmt::format("snapshots/server_1/step_{}/layer_0.sst", step);
  }

  void ExpectRefused(const Flags& flags, const std::string& cause) {
    const auto before = HashesOfFiles(job_.folder() / "snapshots");
    job_.Start(flags);
    job_.AwaitEnd(2);
    EXPECT_THAT(job_.Log(), HasSubstr(cause));
    EXPECT_THAT(HashesOfFiles(job_.folder() / "snapshots"), testing::IsSupersetOf(before));
  }

  DurableJob job_{kByLaunch};
  std::vector<int> steps_;
};

TEST_F(StoppedJob, GoesOnToTheSameModelAndHistory) {
  ExpectResumed(job_, steps_[0], {"--summary=resumed.json"});
  job_.Start({"--snapshot_dir=others", "--summary=unbroken.json"});
  job_.AwaitEnd();
  EXPECT_EQ(HistoryIn(job_.folder(), "resumed.json"), HistoryIn(job_.folder(), "unbroken.json"));

  job_.Start({"--summary=again.json"});
  job_.AwaitEnd();
  EXPECT_THAT(job_.Steps(), testing::IsEmpty());
  EXPECT_EQ(HistoryIn(job_.folder(), "again.json"), HistoryIn(job_.folder(), "unbroken.json"));
}

TEST_F(StoppedJob, IsLeftAloneByOtherJobs) {
  ExpectRefused({"--seed=2"}, "another job's snapshot");
  ExpectRefused({"--train_dir=test_data"}, "another job's snapshot");
  ExpectRefused({"--trainers=1"}, "another job's snapshot");
  ExpectRefused({"--pservers=3"}, "redeal");
  ExpectRefused({"--pservers=1"}, "redeal");
  ExpectResumed(job_, steps_[0]);
}

TEST_F(StoppedJob, RefusesAServerWhoseFolderIsEmpty) {
  fs::remove_all(job_.folder() / "snapshots/server_1");
  ExpectRefused({}, "no step is in the folders of all processes (server_1 is empty)");
}

TEST_F(StoppedJob, SetsSnapshotsAsideIfAFolderIsFurtherBehindThanAKillLeavesIt) {
  const Path whole = job_.folder() / "snapshots/server_0";
  const std::string newest = fmt::format("step_{}", steps_[0]);
  const std::string label = ReadFile(whole / newest / "label.sst", SIZE_MAX);
  for (const int step : {steps_[0], steps_[1]}) fs::remove_all(Layer(step).parent_path());
  ExpectResumed(job_, steps_[2]);
  EXPECT_THAT(job_.Log(), HasSubstr("the folder server_1 lacks 2 snapshots"));
  std::vector<std::string> aside;
  for (const Path& path : fs::directory_iterator(whole)) {
    if (path.filename().native().starts_with("aside_"))
      aside.push_back(ReadFile(path / "label.sst", SIZE_MAX));
  }
  EXPECT_THAT(aside, testing::AllOf(testing::SizeIs(2), testing::Contains(label)));
  EXPECT_EQ(RunIn(job_.folder(), {"inspect", "snapshots"}).status, 0);
}

TEST(Folder, OfAnotherTrainerIsRefused) {
  DurableJob job(kByLaunch, {"--strategy=geo", "--local_steps=2"});
  job.Start();
  job.AwaitEnd();
  const Path snapshots = job.folder() / "snapshots";
  fs::remove_all(snapshots / "trainer_1");
  fs::copy(snapshots / "trainer_0", snapshots / "trainer_1", fs::copy_options::recursive);
  job.Start();
  job.AwaitEnd(2);
  EXPECT_THAT(job.Log(), HasSubstr("trainer_1 holds snapshots of trainer 0"));
}

TEST_F(StoppedJob, WarnsOfADamagedOrMissingFileAndUsesTheSnapshotBefore) {
  fs::copy(job_.folder() / "snapshots", job_.folder() / "copy", fs::copy_options::recursive);
  for (const bool missing : {false, true}) {
    missing ? static_cast<void>(fs::remove(Layer(steps_[0]))) : FlipMiddleByte(Layer(steps_[0]));
    EXPECT_EQ(RunIn(job_.folder(), {"inspect", "snapshots"}).status, 2);
    ExpectResumed(job_, steps_[1]);
    EXPECT_THAT(job_.Log(), HasSubstr(fmt::format("step {} cannot be used", steps_[0])));
    fs::remove_all(job_.folder() / "snapshots");
    fs::copy(job_.folder() / "copy", job_.folder() / "snapshots", fs::copy_options::recursive);
  }
}

TEST_F(StoppedJob, DeletesNothingWhenNoSnapshotIsUsable) {
  for (const int step : steps_) fs::resize_file(Layer(step), 100);
  ExpectRefused({}, "no snapshot is usable");
}

TEST_F(StoppedJob, GoesOnWithOtherServersAfterRedealAndExportsItsModel) {
  const Flags redeal = {"redeal", "--snapshot_dir=snapshots", "--pservers=3", "--out=three"};
  ASSERT_EQ(RunIn(job_.folder(), redeal).status, 0);
  ExpectResumed(job_, steps_[0], {"--snapshot_dir=three", "--pservers=3"});
  ASSERT_EQ(RunIn(job_.folder(), {"export", "--snapshot_dir=three", "--out=exported"}).status, 0);
  EXPECT_TRUE(job_.folder().Read("exported/weights.safetensors") == job_.Weights());
}

// The sample stands in the middle of pass 2. The losses are those of the run that made it.
TEST(StoredJob, OfTheFirstFormatStillResumes) {
  const std::map<std::string, std::vector<double>> losses = {
      {"sync", {0.664094, 0.482798, 0.199958}}, {"geo", {0.712999, 0.680585, 0.618552}}};
  for (const auto& [strategy, expected] : losses) {
    const TempFolder folder;
    fs::copy("tests/cluster/format_1", folder.path(), fs::copy_options::recursive);
    const ProcessResult result =
        RunIn(folder, {"launch", "--pservers=2", "--trainers=2", "--optimizer=adam", "--emb_dim=2",
                       "--hid_dim=4", "--batch_size=2", "--pass_num=3", "--local_steps=2",
                       "--strategy", strategy, "--snapshot_dir", strategy, "--summary=run.json"});
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr(kResuming + "8, in pass 2"));
    const nlohmann::json history = HistoryIn(folder, "run.json");
    std::vector<double> found;
    for (const auto& pass : history) found.push_back(pass.at("loss"));
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-5), expected));
    // Only the snapshot can know it, as this run has no test data.
    EXPECT_TRUE(history.at(0).contains("accuracy"));
  }
}

TEST(Folder, InUseIsRefused) {
  const Cluster cluster;
  const auto server = cluster.Server(0, {"--snapshot_dir=snapshots"});
  server->WaitForOutput("run pserver");
  const ProcessResult second = cluster.Start({"--snapshot_dir=snapshots"})->Wait();
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("in use"));
  EXPECT_EQ(cluster.Trainer(0)->Wait().status, 0);
}

TEST(Folder, InUseByATrainerLetsItsJobGoOnWhenASecondComes) {
  DurableJob job(kByHand, {"--strategy=geo", "--local_steps=2"});
  job.Start();
  job.AwaitStep(kMidway);
  const ProcessResult second = job.StartSecond(kTrainer1)->Wait();
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("in use by another trainer 1"));
  job.AwaitEnd();
  EXPECT_THAT(job.Log(), Not(HasSubstr(kResuming)));
}

TEST(Restart, OfAnAsyncTrainerRollsNothingBack) {
  for (const Member member : {kTrainer0, kTrainer1}) {
    DurableJob job(member == kTrainer0 ? kByHand : kByLaunch, {"--strategy=async"});
    job.Start();
    job.AwaitStep(kMidway);
    job.KillAndRestart(member);
    job.AwaitEnd();
    EXPECT_THAT(job.Log(), HasSubstr("rejoining the job"));
    EXPECT_THAT(job.Log(), Not(HasSubstr(kResuming)));
    EXPECT_EQ(job.Steps().back(), DurableJob::kSteps - 1);
  }
}

TEST(Restart, OfAServerRollsAnAsyncOrSspJobBack) {
  for (const char* strategy : {"--strategy=async", "--strategy=ssp"}) {
    DurableJob job(kByLaunch, {strategy});
    job.Start();
    job.AwaitStep(kMidway);
    job.KillAndRestart(kServer1);
    job.AwaitEnd();
    EXPECT_THAT(job.Log(), HasSubstr(kResuming));
    EXPECT_EQ(job.Steps().back(), DurableJob::kSteps - 1);
  }
}

TEST(Restart, ThatNeverComesIsAnErrorAndLosesNothing) {
  for (const Member victim : {kServer1, kTrainer1}) {
    DurableJob job(kByHand);
    job.Start({"--timeout_secs=2"});
    job.AwaitStep(kMidway);
    job.process(victim).Signal(SIGKILL);
    for (const Member member : {kServer0, kServer1, kTrainer0, kTrainer1}) {
      const ProcessResult result = job.process(member).Wait();
      if (member == victim) continue;
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.err, HasSubstr("has been silent for 2 s"));
    }
    job.Start();
    job.AwaitEnd();
    EXPECT_GE(job.Steps().at(0), kMidway - 2 * DurableJob::kSnapshotSteps);
    EXPECT_TRUE(job.Weights() == job.UnbrokenWeights());
  }
}

TEST(Restart, OfAServerThatLostItsFolderEndsTheJob) {
  DurableJob job(kByHand);
  job.Start();
  job.AwaitStep(kMidway);
  job.process(kServer1).Signal(SIGKILL);
  job.process(kServer1).Wait();
  fs::remove_all(job.folder() / "snapshots/server_1");
  job.StartMember(kServer1);
  EXPECT_NE(job.process(kTrainer0).Wait().status, 0);
  EXPECT_EQ(job.process(kServer0).Wait().status, 1);
  EXPECT_THAT(job.Log(), HasSubstr("no snapshot is usable"));
  EXPECT_GE(SnapshotSteps(job.folder() / "snapshots/server_0").at(0),
            kMidway - 2 * DurableJob::kSnapshotSteps);
}

TEST(Restart, IsBoundedByMaxRestarts) {
  DurableJob job(kByLaunch);
  job.Start({"--max_restarts=1"});
  job.AwaitStep(0);
  job.KillAndRestart(kServer0);
  kill(job.Pid(kTrainer1), SIGKILL);
  job.AwaitEnd(1);
  EXPECT_THAT(job.Log(), HasSubstr("--max_restarts=1 is used up"));
}

TEST(Restart, WorksWithKeys) {
  DurableJob job(kByLaunch);
  ASSERT_EQ(RunIn(job.folder(), {"keygen", "--key_dir=keys"}).status, 0);
  job.Start({"--key_dir=keys"});
  job.AwaitStep(kMidway);
  job.KillAndRestart(kServer0);
  job.AwaitEnd();
  EXPECT_THAT(job.Log(), HasSubstr(kResuming));
  EXPECT_TRUE(job.Weights() == job.UnbrokenWeights());
}

}  // namespace
}  // namespace rowhouse
