// Jobs whose trainers get their rows from reader processes.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "ps/base/random.h"
#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Readers : public ::testing::Test {
 protected:
  Readers() {
    folder().Write("bare/.keep", "");
    Random random(1);
    std::string labels;
    std::string pixels;
    std::string text = "text,label\n";
    for (int row = 0; row < 120; ++row) {
      labels += static_cast<char>(row % 3);
      for (int i = 0; i < 36; ++i) pixels += static_cast<char>(random.Below(80) + row % 3 * 80);
      text += fmt::format("about t{} and w{} or w{},tag{}\n", row % 3, random.Below(50),
                          random.Below(50), row % 3);
    }
    using std::string_literals::operator""s;
    for (const std::string set : {"train", "t10k"}) {
      folder().Write("images/" + set + "-labels-idx1-ubyte", "\0\0\10\1\0\0\0\170"s + labels);
      folder().Write("images/" + set + "-images-idx3-ubyte",
                     "\0\0\10\3\0\0\0\170\0\0\0\6\0\0\0\6"s + pixels);
    }
    folder().Write("text.csv",
                   text + text.substr(text.find('\n') + 1) + text.substr(text.find('\n') + 1));
  }

  const TempFolder& folder() const { return cluster_.folder(); }

  std::unique_ptr<Process> Start(const Flags& flags, const Path& where = ".") const {
    return std::make_unique<Process>(flags, ProcessOptions{.folder = folder() / where});
  }

  static ProcessResult Expect(int status, Process& process) {
    ProcessResult result = process.Wait();
    EXPECT_EQ(result.status, status) << result;
    return result;
  }

  // Of the last epoch.
  std::string Saved(const Path& model_dir, const std::string& file = "weights.safetensors") const {
    int epoch = 100;
    while (epoch > 0 && !exists(folder() / model_dir / fmt::format("epoch_{}", epoch))) --epoch;
    return folder().Read(model_dir / fmt::format("epoch_{}", epoch) / file);
  }

  std::string WeightsOf(const Flags& flags) {
    const std::string model_dir = fmt::format("model{}", ++runs_);
    last_ = Expect(0, *Start(flags + Flags{"--model_dir", model_dir}));
    return Saved(model_dir);
  }

  std::unique_ptr<Process> Reader(const Flags& flags = {}) const {
    return Start(Flags{"--role=reader", "--reader_endpoints", reader_} + flags);
  }
  // A local run, in a folder without data.
  std::unique_ptr<Process> Trainer(const Flags& flags = {}) const {
    return Start(Flags{"--reader_endpoints", reader_} + flags, "bare");
  }

  const Cluster cluster_;
  const std::string reader_ = FreeEndpoint();
  int runs_ = 0;
  ProcessResult last_;
};

TEST_F(Readers, ChangeNoByteOfTheModel) {
  const Flags ids = {"--hid_dim=8", "--pass_num=2", "--test_dir=test_data"};
  const Flags images = {"--data_dir=images", "--network=softmax", "--augment"};
  for (const Flags& job :
       {ids, ids + Flags{"--strategy=geo", "--local_steps=4"},
        images + Flags{"--pass_num=2", "--partition=shards"},
        images + Flags{"--pass_num=2", "--strategy=gossip"},
        images + Flags{"--strategy=fedavg", "--rounds=3", "--local_steps=20", "--cohort=2"},
        Flags{"--input=text.csv", "--strategy=fedavg", "--rounds=2"}}) {
    const Flags flags = job + Flags{"--trainers=4"};
    const std::string without = WeightsOf(Flags{"simulate"} + flags);
    EXPECT_TRUE(WeightsOf(Flags{"simulate", "--readers=2"} + flags) == without) << job.back();
    EXPECT_TRUE(WeightsOf(Flags{"launch", "--readers=2"} + flags) == without) << job.back();
  }
}

TEST_F(Readers, ServeTheOtherStrategiesAndBatchNorm) {
  std::string records;
  for (int i = 0; i < 4 * 3073; ++i) records += static_cast<char>(i % 3073 == 0 ? i / 3073 : i);
  folder().Write("cifar/data_batch_1.bin", records);
  const Flags ids = {"--trainers=3", "--hid_dim=8", "--pass_num=2", "--strategy"};
  // A simulation has no timing, so even async and ssp repeat their bytes.
  for (const Flags& job : {ids + Flags{"async"}, ids + Flags{"ssp"}, ids + Flags{"local_sgd"},
                           Flags{"--data_dir=cifar", "--pass_num=1", "--network=resnet18"}}) {
    EXPECT_TRUE(WeightsOf(Flags{"simulate", "--readers=2"} + job) ==
                WeightsOf(Flags{"simulate"} + job))
        << job.back();
  }
  WeightsOf(Flags{"launch", "--readers=2", "--summary=run.json"} + ids + Flags{"async"});
  EXPECT_THAT(folder().Read("run.json"), HasSubstr("\"examples\": 400,"));
}

TEST_F(Readers, GiveEachTrainerTheFilesOfItsId) {
  folder().Write("site0/rows.csv", IdRows(40, 3));
  folder().Write("site1/rows.csv", IdRows(90, 4));
  const Flags flags = {"launch",           "--trainers=2", "--train_dir=site{id}",
                       "--data_split=own", "--hid_dim=8",  "--pass_num=2"};
  EXPECT_TRUE(WeightsOf(flags + Flags{"--readers=1"}) == WeightsOf(flags));
}

TEST_F(Readers, ATrainerWithoutFilesGetsThePresetTheNamesAndTheTestRows) {
  const Flags text = {"--input=text.csv", "--test_input=text.csv"};
  const std::string without = WeightsOf(text);
  const auto reader = Reader(text);
  const ProcessResult trainer = Expect(0, *Trainer());
  Expect(0, *reader);
  EXPECT_TRUE(Saved("bare/model_") == without);
  EXPECT_EQ(Saved("bare/model_", "words.txt"), Saved("model1", "words.txt"));
  const size_t scores = last_.err.find("the model scores");
  EXPECT_THAT(trainer.err,
              HasSubstr(last_.err.substr(scores, last_.err.find('\n', scores) - scores)));
}

TEST_F(Readers, AJobHasAFolderAndAKeyForEach) {
  const Flags flags = {"--strategy=fedavg", "--data_dir=images", "--network=softmax", "--rounds=3",
                       "--local_steps=20"};
  Expect(0, *Start(Flags{"job"} + flags +
                   Flags{"--out=job", "--endpoints", cluster_.endpoint(0), "--scheduler_endpoint",
                         FreeEndpoint(), "--reader_endpoints", reader_ + "," + FreeEndpoint()}));
  EXPECT_THAT(Expect(0, *Start({"inspect", "job"})).out, HasSubstr("reader1"));
  std::vector<std::unique_ptr<Process>> all;
  all.push_back(Start({"--job=job/reader0"}));
  all.push_back(Start({"--job=job", "--role=reader", "--trainer_id=1"}));
  for (const auto& reader : all) reader->WaitForOutput("run reader");
  EXPECT_THAT(Expect(2, *Trainer()).err, HasSubstr("key"));
  for (const std::string name : {"server0", "trainer0", "scheduler"})
    all.push_back(Start({"--job=../job/" + name}, "bare"));
  for (const auto& process : all) Expect(0, *process);
  EXPECT_THAT(all.back()->Output(), HasSubstr(" acc:"));
  EXPECT_TRUE(Saved("bare/model_") == WeightsOf(Flags{"simulate"} + flags));
}

TEST_F(Readers, LaunchRestartsOneAndTheyServeARollback) {
  const Flags flags = {"--trainers=2", "--pass_num=20",   "--batch_size=1",
                       "--hid_dim=8",  "--print_batch=1", "--timeout_secs=20"};
  // The leash holds it about half way.
  Process launch(
      Flags{"launch", "--readers=1", "--snapshot_dir=snapshots", "--snapshot_steps=250"} + flags,
      {.folder = folder().path(), .leash = 64 << 10});
  launch.WaitForOutput("epoch_4 start");
  const pid_t trainer = LaunchedPid(launch.Output(), "trainer 1");
  kill(trainer, SIGSTOP);
  kill(LaunchedPid(launch.Output(), "reader 0"), SIGKILL);
  launch.WaitForOutput("reader 0 was ended by signal 9");
  kill(trainer, SIGKILL);
  EXPECT_THAT(Expect(0, launch).err, HasSubstr("restart 2 of"));
  EXPECT_TRUE(Saved("model_") == WeightsOf(Flags{"simulate"} + flags));
}

TEST_F(Readers, AKilledOneIsNamedByTheTrainerAndTheServer) {
  const Flags endless = {"--reader_endpoints", reader_, "--pass_num=100000", "--hid_dim=8"};
  const auto reader = Reader();
  const auto server = cluster_.Server(0);
  const auto trainer = cluster_.Trainer(0, endless + Flags{"--timeout_secs=2"});
  trainer->WaitForOutput("epoch_2 start");
  reader->Signal(SIGKILL);
  for (Process* process : {trainer.get(), server.get()}) {
    EXPECT_THAT(Expect(1, *process).err,
                HasSubstr("reader " + reader_ + " has been silent for 2 s"));
  }
}

TEST_F(Readers, MistakesAreExplainedAtBothEnds) {
  const auto expect = [&](const Flags& readers, const Flags& trainers, int status,
                          const std::string& cause) {
    const auto trainer = Trainer(trainers);
    trainer->WaitForOutput("run local training");
    const auto reader = Reader(readers + Flags{"--timeout_secs=4"});
    EXPECT_THAT(Expect(2, *trainer).err, HasSubstr(cause));
    EXPECT_THAT(Expect(status, *reader).err, HasSubstr(cause));
  };
  expect({"--train_dir=absent"}, {}, 2, "absent");
  expect({"--data_dir=images"}, {}, 1, "the readers have images or numbers");
  expect({"--partition=iid"}, {}, 1, "has other flags: its partition is iid");
}

TEST_F(Readers, WhatCannotWorkIsRefused) {
  const auto refusal = [&](const Flags& flags) { return Expect(2, *Start(flags)).err; };
  EXPECT_THAT(refusal({"simulate", "--readers=1", "--dp_sigma=1"}),
              HasSubstr("under DP only the trainer"));
  EXPECT_THAT(refusal({"--role=reader"}), HasSubstr("--reader_endpoints is needed"));
  EXPECT_THAT(refusal({"--role=reader", "--reader_endpoints", reader_, "--current_endpoint",
                       FreeEndpoint()}),
              HasSubstr("not in --reader_endpoints"));
  EXPECT_THAT(refusal({"--augment"}), HasSubstr("for images and numbers"));
  folder().Write("numbers/train.csv", "a,b,label\n1,2,0\n3,4,1\n");
  EXPECT_THAT(refusal({"--data_dir=numbers", "--augment"}), HasSubstr("not images"));
}

TEST_F(Readers, OnlyCifarIsAugmentedUnlessTheFlagSaysOtherwise) {
  Random random(1);
  std::string records;
  for (int i = 0; i < 20 * 3073; ++i)
    records += static_cast<char>(random.Below(i % 3073 == 0 ? 10 : 256));
  folder().Write("cifar/data_batch_1.bin", records);
  const Flags run = {"--network=softmax", "--pass_num=1", "--summary=run.json"};
  const Flags cifar = run + Flags{"--data_dir=cifar"};
  const std::string usual = WeightsOf(cifar);
  EXPECT_THAT(folder().Read("run.json"), HasSubstr("augment"));
  EXPECT_TRUE(usual == WeightsOf(cifar + Flags{"--augment=1"}));
  EXPECT_FALSE(usual == WeightsOf(cifar + Flags{"--augment=0"}));
  const std::string plain = WeightsOf(run + Flags{"--data_dir=images"});
  EXPECT_THAT(folder().Read("run.json"), Not(HasSubstr("augment")));
  EXPECT_FALSE(plain == WeightsOf(run + Flags{"--data_dir=images", "--augment"}));
}

}  // namespace
}  // namespace rowhouse
