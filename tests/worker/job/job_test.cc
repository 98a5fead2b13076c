#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <thread>

#include "ps/base/clock.h"
#include "ps/base/disk.h"
#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "worker/job/resolve.h"
#include "worker/job/roles.h"
#include "worker/job/train.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

class Job : public testing::Test {
 protected:
  Job() {
    Random random(1);
    std::string text;
    for (int row = 0; row < 300; ++row) {
      const uint64_t word = random.Below(60);
      text += fmt::format("__label__{} w{} w{}\n", word % 3, word, 60 + random.Below(9));
    }
    folder_.Write("train.txt", text);
  }

  JobConfig Config(const std::string& name, uint64_t seed = 1) const {
    JobConfig config;
    config.input = folder_ / "train.txt";
    config.model_dir = folder_ / name;
    config.seed = seed;
    config.pass_num = 4;
    return config;
  }

  std::string Weights(const std::string& name) const {
    return folder_.Read(Path(name) / "epoch_4/weights.safetensors");
  }

  TempFolder folder_;
};

struct AtPass final : TrainCallbacks {
  explicit AtPass(std::function<void()> action) : action(std::move(action)) {}
  void PassDone(uint32_t pass, uint64_t /*last_batch*/, double /*mean_seconds*/) override {
    if (pass == 1) action();
  }

  std::function<void()> action;
};

TEST_F(Job, TwoRunAtOnceAndOneIsCancelledWithoutTheOther) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(Train(Config("alone_1", 1)).history.size(), 4);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  Train(Config("alone_2", 2));

  JobConfig doomed = Config("cancelled", 2);
  doomed.snapshot_dir = folder_ / "snapshots";
  doomed.snapshot_steps = 5;
  std::stop_source cancel;
  std::latch both_are_midway(2);
  AtPass cancels([&] {
    cancel.request_stop();
    both_are_midway.arrive_and_wait();
  });
  AtPass waits([&] { both_are_midway.arrive_and_wait(); });
  auto first =
      std::async(std::launch::async, [&] { return Train(doomed, cancels, cancel.get_token()); });
  EXPECT_EQ(Train(Config("beside", 1), waits).examples, 1200);
  EXPECT_THROW(first.get(), Interrupted);
  EXPECT_EQ(Weights("beside"), Weights("alone_1"));

  EXPECT_LT(Train(doomed).examples, 1200);
  EXPECT_EQ(Weights("cancelled"), Weights("alone_2"));
}

TEST_F(Job, CanBeCancelledWhateverItDoesOrWaitsFor) {
  const std::vector<Settings> jobs = {
      {{"threads", "3"}, {"pass_num", "1000000"}},
      {{"strategy", "fedavg"}, {"trainers", "2"}, {"rounds", "1000000"}},
      {{"role", "trainer"}, {"endpoints", FreeEndpoint()}},
      {{"role", "pserver"}, {"endpoints", FreeEndpoint()}}};
  struct Announcer final : TrainCallbacks {
    void Started(Role /*role*/) override { started.set_value(); }
    std::promise<void> started;
  };
  for (const Settings& settings : jobs) {
    JobConfig config = Config("m");
    for (const auto& [name, value] : settings) config.all[name].Parse(value);
    Announcer announcer;
    std::stop_source cancel;
    auto job = std::async(std::launch::async,
                          [&] { return Train(config, announcer, cancel.get_token()); });
    announcer.started.get_future().wait();
    cancel.request_stop();
    EXPECT_THROW(job.get(), Interrupted) << settings[0].value;
  }
}

TEST_F(Job, ALaterOneHasItsOwnWarningsAndCpuTime) {
  folder_.Write("train.txt", folder_.Read("train.txt") + "__label__1 w1\rw4\n");
  for (const char* name : {"first", "second"}) {
    const double before = CpuSeconds();
    testing::internal::CaptureStderr();
    const Summary summary = Train(Config(name));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("a return inside a line"));
    EXPECT_GE(summary.earlier_cpu_seconds, before);
  }
}

TEST_F(Job, TwoThreadsStageOneDestinationApart) {
  const Staged own(SystemDisk(), folder_ / "summary.json");
  WriteFile(SystemDisk(), own.path(), "own");
  std::jthread([&] { PublishFile(SystemDisk(), folder_ / "summary.json", "other"); }).join();
  EXPECT_EQ(ReadFile(own.path(), 10), "own");
}

TEST_F(Job, TheWaitForARoleCanBeCancelled) {
  JobConfig config;
  config.scheduler_endpoint = FreeEndpoint();
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(RequestRole(config, ParseEndpoint(FreeEndpoint()), stop.get_token()), Interrupted);
}

TEST_F(Job, RefusesToListenOpenly) {
  JobConfig config;
  config.role = "pserver";
  config.bind = "0.0.0.0";
  EXPECT_THAT(ErrorOf([&] { Train(config); }), HasSubstr("is beyond loopback"));
}

TEST(Resolve, LeavesTheConfigAloneAndKeepsWhatWasGiven) {
  JobConfig config;
  config.data_dir = "digits";
  config.strategy = "gossip";
  config.global_every = 6;
  const JobPlan plan = Resolve(config);
  EXPECT_THAT(plan.settings, testing::IsSupersetOf(Settings{
                                 {"network", "mlp"}, {"local_steps", "4"}, {"global_every", "6"}}));
  EXPECT_EQ(*config.network, "tagspace");
  EXPECT_FALSE(config.local_steps.given());
  EXPECT_EQ(WithDefaults(plan, {{"pass_num", "3"}, {"global_every", "2"}}).trainer.passes, 3);
  EXPECT_EQ(WithDefaults(plan, {{"global_every", "2"}}).settings, plan.settings);
}

// A ledger knows its job by their hash, so a change would make a resumed job forget what it spent.
TEST(Resolve, RecordsTheSettingsOfTheFirstReleaseInTheirOrder) {
  std::string names;
  for (const Setting& setting : Resolve(JobConfig()).settings) names += setting.name + " ";
  EXPECT_EQ(
      names,
      "network emb_dim hid_dim win_size optimizer base_lr momentum weight_decay clip warmup "
      "lr_drops lr_decay encoder ngrams loss neg_size margin word_dropout pass_num batch_size "
      "num_devices seed data_split strategy staleness local_steps ");
}

TEST(Resolve, NamesASettingAsItsFrontSpellsItButLeavesTheUsersTextAlone) {
  JobConfig config;
  config.train_dir = "$home";
  config.input = "rows.csv";
  const auto error = [&] { return ErrorOf([&] { Resolve(config); }); };
  SetSettingPrefix("");
  EXPECT_THAT(error(),
              HasSubstr("train_dir=\"$home\": that is for id files; with input use test_input"));
  SetSettingPrefix("--");
  EXPECT_THAT(error(), HasSubstr("--train_dir=\"$home\": that is for id files; with --input use"));
}

}  // namespace

}  // namespace rowhouse
