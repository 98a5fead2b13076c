// Training that starts from a saved model, from word vectors, or from a job of the first release.
#include <filesystem>

#include "tests/cluster/tagging.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using GoingOn = Tagging;

// So low that the run leaves the weights as it found them.
const Flags kStandStill = {"--base_lr=1e-20", "--pass_num=1"};

TEST_F(GoingOn, StartsFromTheSavedAnswersUnderEveryStrategyWhateverIsNew) {
  folder_.Write("old.txt", Tickets(200, 1, 0, 0, 3));
  folder_.Write("train.txt", Tickets(100, 2, 0, 2, 6) + "__label__parcel passwords invoicing\n");
  for (const Flags& network :
       {Flags{"--ngrams=2"}, Flags{"--emb_dim=8", "--subwords=3,4"}, Flags{"--encoder=conv"}}) {
    Do(Flags{"--input=old.txt", "--model_dir=old"} + network);
    const nlohmann::json before = Predict("w1 my invoice w2!", {"--model_dir=old", "--embed"});
    ASSERT_FALSE(before.empty());
    for (const Flags& command :
         {Flags{"train"}, Flags{"train", "--threads=2"},
          Flags{"launch", "--pservers=2", "--trainers=3", "--readers=1"},
          Flags{"simulate", "--trainers=2", "--strategy=geo"},
          Flags{"simulate", "--trainers=2", "--strategy=async"},
          Flags{"simulate", "--trainers=2", "--strategy=fedavg", "--rounds=1"}}) {
      Do(command + train_ + kStandStill + Flags{"--init_from=old"});
      const nlohmann::json after = Predict("w1 my invoice w2!", {"--embed"});
      for (size_t i = 0; i < before.size(); ++i)
        EXPECT_NEAR(after[i], before[i], 1e-4) << network[0] << command.back();
      EXPECT_EQ(Predict("warranty", {"--k=-1"}).size(), kTopics.size());
    }
  }
}

TEST_F(GoingOn, LearnsNewTagsInHalfThePassesFromTextOrIdFiles) {
  folder_.Write("old.txt", Tickets(300, 1, 0, 0, 3));
  folder_.Write("train.txt", Tickets(600, 2));
  folder_.Write("test.txt", Tickets(100, 3));
  Do(train_);
  const int passes = Infer()["epoch"];
  Do({"--input=old.txt", "--model_dir=old"});
  Do(train_ + Flags{"--init_from=old"});
  EXPECT_EQ(Infer()["epoch"], passes / 2);
  EXPECT_EQ(Infer()["acc"], 1);
  Do({"prepare", "--input=train.txt", "--out=ids"});
  Do({"--train_dir=ids/train_data", "--vocab_text_path=ids/vocab_text.txt",
      "--vocab_tag_path=ids/vocab_tag.txt", "--preset=auto", "--init_from=old",
      "--model_dir=of_ids"});
  EXPECT_TRUE(Saved("of_ids") == Saved("m"));
}

TEST_F(GoingOn, ResumesFromAnySnapshotWithEqualBytes) {
  folder_.Write("train.txt", Tickets(200, 1, 0.2F));
  Do({"--input=train.txt", "--model_dir=old"});
  const Flags job = train_ + Flags{"--init_from=old", "--pass_num=2"};
  Do(Flags{"launch", "--pservers=2"} + job + Flags{"--model_dir=whole"});
  const Flags durable =
      job + Flags{"--snapshot_dir=s", "--snapshot_steps=20", "--snapshot_keep=100"};
  for (const int last : {INT32_MAX, 20, 0}) {
    for (int step = 0; step < 100; ++step) {
      if (step > last) remove_all(folder_ / fmt::format("s/server_0/step_{}", step));
    }
    remove_all(folder_ / "m");
    Do(durable);
    EXPECT_TRUE(Saved("m") == Saved("whole")) << last;
  }
  for (const char* start : {"--init_from=m", "--init_from=m/epoch_2/"}) {
    ExpectRefusal(durable + Flags{start}, "a resumed job would find it overwritten");
    ExpectRefusal(Flags{"job", "--format=slurm", "--out=job"} + job + Flags{start}, "overwritten");
  }
}

TEST_F(GoingOn, ANetworkKeepsItsWeightsUnderEveryStrategy) {
  folder_.Write("rows.csv", NumberRows(200, 1));
  const Flags data = {"--data_dir=rows.csv", "--batch_size=20"};
  Do(data + Flags{"--network=softmax", "--model_dir=old", "--base_lr=0.5"});
  const nlohmann::json before = Predict("0.9,0.1,0.3,0.5", {"--model_dir=old"})[0];
  for (const Flags& flags : {Flags{}, Flags{"--strategy=gossip"},
                             Flags{"--strategy=hierarchical", "--clusters=2", "--pservers=2"},
                             Flags{"--push_fraction=0.5"}}) {
    Do(Flags{"simulate", "--trainers=2", "--init_from=old", "--model_dir=m"} + data + kStandStill +
       flags);
    EXPECT_NEAR(Predict("0.9,0.1,0.3,0.5")[0]["score"], before["score"], 1e-5);
  }
  Do(data + kStandStill + Flags{"--init_from=old", "--model_dir=m", "--classes=5"});
  EXPECT_EQ(Predict("0.9,0.1,0.3,0.5", {"--k=-1"}).size(), 5);
}

TEST_F(GoingOn, PretrainedVectorsGiveAMeaningToWordsThatTrainingLacks) {
  folder_.Write("train.txt", Tickets(400, 1, 0, 0, 2));
  folder_.Write("words.vec",
                "4 4\ninvoice 3 0 0 0\nBill 3 0.2 0 0\nparcel 0 0 3 0\npackage 0 0 3 0.2\n");
  Do(train_ + Flags{"--pretrained_vectors=words.vec"});
  EXPECT_EQ(Predict("my bill")[0]["tag"], "invoice");
  EXPECT_EQ(Predict("my package")[0]["tag"], "parcel");
}

TEST_F(GoingOn, AnUnfitStartIsOneLineAndLeavesTheOldModel) {
  folder_.Write("train.txt", Tickets(50, 1));
  folder_.Write("rows.csv", NumberRows(50, 1));
  folder_.Write("cut.vec", "2 3\ninvoice 1 2 3\nparcel 1");
  folder_.Write("fine.vec", "invoice 1 2 3\n");
  Do({"--data_dir=rows.csv", "--model_dir=net"});
  Do(train_);
  const auto files = HashesOfFiles(folder_ / "m");
  for (const char* command : {"train", "launch"}) {
    ExpectRefusal(Flags{command} + train_ + Flags{"--pretrained_vectors=cut.vec"},
                  "cut.vec:3: 1 numbers");
    ExpectRefusal(Flags{command} + train_ + Flags{"--init_from=net"},
                  "its network, mlp, takes images or numbers");
  }
  ExpectRefusal({"--data_dir=rows.csv", "--init_from=m", "--model_dir=m"},
                "its network, tagspace, takes text");
  ExpectRefusal({"--data_dir=rows.csv", "--init_from=net", "--network=softmax"},
                "that of --init_from is mlp");
  ExpectRefusal({"--data_dir=rows.csv", "--init_from=net", "--dp_sigma=1"},
                "no epsilon would hold");
  ExpectRefusal(train_ + Flags{"--init_from=m", "--subwords=0"}, "that of --init_from is 2,5");
  ExpectRefusal(train_ + Flags{"--pretrained_vectors=fine.vec", "--loss=logistic"},
                "gives each tag an axis");
  EXPECT_EQ(HashesOfFiles(folder_ / "m"), files);
}

// Never write the sample again. The first release made it with `--input=rows.jsonl
// --snapshot_dir=s`, and was stopped half way. Its rows have signs, and some have no tag.
TEST_F(GoingOn, AJobOfTheFirstReleaseResumesWithItsTokeniserAndPreset) {
  const Flags job = {"--input=rows.jsonl", "--model_dir=m"};
  const auto expect_resumed = [&](const ProcessResult& result) {
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("resuming from the snapshot of step"));
    EXPECT_THAT(Saved("m", "model.json"), HasSubstr(R"("kind": "unicode")"));
    EXPECT_EQ(Predict("pear")[0]["tag"], "fruit");
  };
  const auto restore = [&] {
    remove_all(folder_ / "s");
    remove_all(folder_ / "m");
    const Path sample = "tests/cluster/format_1/auto";
    for (const auto& file : std::filesystem::recursive_directory_iterator(sample)) {
      if (file.is_regular_file())
        folder_.Write(file.path().lexically_relative(sample), ReadFile(file, SIZE_MAX));
    }
  };
  restore();
  expect_resumed(Try(job + Flags{"--snapshot_dir=s"}));
  // Now from a snapshot that this release has written.
  expect_resumed(Try(job + Flags{"--snapshot_dir=s"}));

  // A trainer that cannot see the folder is told by its server.
  restore();
  const std::string endpoints = "--endpoints=" + FreeEndpoint();
  Process server({"--role=pserver", endpoints, "--snapshot_dir=s"}, {.folder = folder_.path()});
  expect_resumed(Try(job + Flags{"--role=trainer", endpoints}));
  EXPECT_EQ(server.Wait().status, 0);
}

}  // namespace
}  // namespace rowhouse
