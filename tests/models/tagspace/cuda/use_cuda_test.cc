// `--use_cuda=1` from the command line, on the emulated driver.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using Environment = std::map<std::string, std::string>;

// The emulator is slow, so the network and the data are tiny.
const Flags kSmall = {"--emb_dim=3", "--hid_dim=8", "--pass_num=2", "--batch_size=4", "--margin=1"};
const Flags kOnGpu = kSmall + Flags{"--use_cuda=1"};

class UseCuda : public testing::Test {
 protected:
  void SetUp() override { folder().Write("train_data/rows.csv", IdRows(24)); }

  const TempFolder& folder() const { return cluster_.folder(); }

  ProcessResult Run(const Flags& flags, Environment environment = {}) const {
    environment.emplace("LD_LIBRARY_PATH", absolute(Path("tests/models/tagspace/cuda")));
    return RunProcess(flags, {.folder = folder().path(), .environment = environment});
  }

  double LastLoss(const Flags& flags) const {
    const ProcessResult result = Run(flags + Flags{"--summary=summary.json"});
    EXPECT_EQ(result.status, 0) << result;
    const bool asked = std::ranges::count(flags, "--use_cuda=1") > 0;
    EXPECT_EQ(result.err.find("computing on Emulator 0") != std::string::npos, asked) << result;
    return nlohmann::json::parse(folder().Read("summary.json"))["history"].back()["loss"];
  }

  void ExpectRefusal(const Flags& flags, const Environment& environment, const std::string& words) {
    const ProcessResult result = Run(flags, environment);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, MatchesRegex("rowhouse: [^\n]*" + words + "[^\n]*\n"));
    EXPECT_FALSE(exists(folder() / "model_/epoch_1"));
  }

  Cluster cluster_;
};

TEST_F(UseCuda, TrainsAsTheCpuDoesWhereverItRuns) {
  for (const Flags& job : {Flags{"train"},
                           {"train", "--num_devices=3"},
                           {"launch", "--pservers=2", "--trainers=2"},
                           {"launch", "--trainers=2", "--readers=1", "--strategy=geo"},
                           {"simulate", "--trainers=2", "--threads=2"},
                           {"launch", "--trainers=2", "--strategy=fedavg", "--rounds=2"}}) {
    SCOPED_TRACE(testing::PrintToString(job));
    EXPECT_NEAR(LastLoss(job + kOnGpu), LastLoss(job + kSmall), 1e-4);
  }
}

TEST_F(UseCuda, RacingThreadsEachGetAStream) {
  EXPECT_LT(LastLoss(kOnGpu + Flags{"--threads=3"}), 3);
}

TEST_F(UseCuda, TheAutoPresetChoosesTheConvolution) {
  folder().Write("text.csv", "fruit,red apple\ntool,claw hammer\n");
  const ProcessResult result =
      Run({"--input=text.csv", "--use_cuda=1", "--hid_dim=4", "--emb_dim=2", "--pass_num=1"});
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("--encoder=conv"));
  EXPECT_THAT(result.err, testing::Not(HasSubstr("--hid_dim has")));
}

TEST_F(UseCuda, AResumedRunEndsWithTheSameBytes) {
  ASSERT_EQ(Run(kOnGpu).status, 0);
  const std::string unbroken = cluster_.Weights();
  const Flags durable =
      kOnGpu + Flags{"--snapshot_dir=snapshots", "--snapshot_steps=5", "--snapshot_keep=9"};
  ASSERT_EQ(Run(durable).status, 0);
  remove_all(folder() / "model_");
  ASSERT_GT(remove_all(folder() / "snapshots/server_0/step_12"), 0U);
  const ProcessResult resumed = Run(durable);
  EXPECT_THAT(resumed.err, HasSubstr("step 10"));
  EXPECT_TRUE(cluster_.Weights() == unbroken);
}

TEST_F(UseCuda, AGpuThatDisagreesWithTheCpuStopsTheRun) {
  for (const char* kernel : {"ConvMax", "WordGradients", "DenseGradients"}) {
    const ProcessResult result = Run(kOnGpu, {{"EMULATED_GPU_SKIPS", kernel}});
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.err, HasSubstr("the GPU and the CPU disagree"));
    EXPECT_FALSE(exists(folder() / "model_/epoch_1"));
  }
}

TEST_F(UseCuda, AFullGpuIsNamed) {
  const ProcessResult result = Run(kOnGpu, {{"EMULATED_GPU_BYTES", "100"}});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("GPU 0 (Emulator 0): out of memory"));
}

TEST_F(UseCuda, WhatItCannotDoIsOneLineAndStatusTwo) {
  // An empty file hides a real driver too.
  folder().Write("broken/libcuda.so.1", "");
  ExpectRefusal(kOnGpu, {{"LD_LIBRARY_PATH", folder() / "broken"}}, "no NVIDIA driver");
  ExpectRefusal(kOnGpu, {{"EMULATED_GPUS", "0"}}, "shows no GPU");
  ExpectRefusal(kOnGpu + Flags{"--num_devices=4"}, {}, "--num_devices=4: .* only 3 GPUs");
  ExpectRefusal(kOnGpu + Flags{"--encoder=bag"}, {}, "--use_cuda.*--encoder=bag");
  ExpectRefusal(kOnGpu + Flags{"--dp_sigma=1"}, {}, "--use_cuda.*DP-SGD");
  ExpectRefusal({"--use_cuda=1", "--data_dir=rows.csv"}, {}, "--use_cuda.*--network=mlp");
  ExpectRefusal({"infer", "--use_cuda=1"}, {}, "--use_cuda.*only training");

  const ProcessResult launched = Run(Flags{"launch"} + kOnGpu, {{"EMULATED_GPUS", "0"}});
  EXPECT_EQ(launched.status, 2) << launched;
  EXPECT_THAT(launched.err, HasSubstr("shows no GPU"));
}

}  // namespace
}  // namespace rowhouse
