#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "worker/data/numbers.h"
#include "worker/data/partition.h"

namespace rowhouse {

namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class PartitionCommand : public ::testing::Test {
 protected:
  ProcessResult Partition(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"partition", "--out=out"});
    return RunProcess(flags, {.folder = folder_.path()});
  }

  Dataset LoadIds(int client) const {
    return LoadIdDataset({.train_dir = out_ / fmt::format("client_{}", client),
                          .test_dir = exists(out_ / "test") ? out_ / "test" : "",
                          .vocab_text_path = out_ / "vocab_text.txt",
                          .vocab_tag_path = out_ / "vocab_tag.txt",
                          .is_part = true});
  }

  TempFolder folder_;
  Path out_ = folder_.path() / "out";
};

TEST_F(PartitionCommand, WritesImagesThatReadBackAsTheirParts) {
  const Path fashion = FashionMnist();
  const ProcessResult result = Partition(
      {"--data_dir=" + fashion.string(), "--trainers=3", "--partition=shards", "--seed=4"});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "out: 3 clients, 60000 training rows, 10000 test rows, 10 labels\n");
  const Dataset all = LoadNumbers({.data_dir = fashion});
  const Dataset part = LoadNumbers({.data_dir = out_ / "client_2", .is_part = true});
  EXPECT_EQ(part.input, all.input);
  EXPECT_EQ(part.train.fingerprint(),
            PartOf(all.train, {.kind = PartitionKind::kShards, .seed = 4}, 3, 2).fingerprint());
  EXPECT_EQ(LoadNumbers({.data_dir = out_ / "test", .test_only = true}).test->fingerprint(),
            all.test->fingerprint());
}

TEST_F(PartitionCommand, WritesTextWithOneVocabularyAndDrawsItsTagsAsText) {
  const TextOptions text = {
      .input = folder_.Write("a.txt",
                             "__label__<b>& one two\n__label__x two three\n"
                             "__label__x __label__y four\n"),
      .test_input = folder_.Write("b.txt", "__label__x one\n__label__new unheard\n")};
  const ProcessResult result = Partition(
      {"--input=a.txt", "--test_input=b.txt", "--trainers=4", "--seed=2", "--partition_seed=9"});
  ASSERT_EQ(result.status, 0) << result;
  const Dataset all = LoadTextDataset(text);
  for (int client = 0; client < 4; ++client) {
    const Dataset part = LoadIds(client);
    EXPECT_EQ(part.train.fingerprint(), PartOf(all.train, {.seed = 9}, 4, client).fingerprint());
    EXPECT_EQ(part.test->fingerprint(), all.test->fingerprint());
    EXPECT_EQ(part.names->words, all.names->words);
  }
  const std::string picture = folder_.Read("out/labels.svg");
  EXPECT_THAT(picture, HasSubstr(">&#60;b&#62;&#38;</text>"));
  EXPECT_THAT(picture, Not(HasSubstr("<b>")));
}

TEST_F(PartitionCommand, SplitsIdFilesWithoutNamesAndLumpsRareTags) {
  std::string rows;
  for (int tag = 0; tag < 30; ++tag) rows += fmt::format("{},{}\n", tag, tag + 1);
  folder_.Write("train_data/a.csv", rows + "29,1\n");
  folder_.Write("vocab_text.txt", "40");
  folder_.Write("vocab_tag.txt", "30");
  const ProcessResult result = Partition({"--trainers=2"});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(LoadIds(1).train.rows(), 15);
  EXPECT_EQ(LoadIds(1).words, 40);
  EXPECT_THAT(folder_.Read("out/labels.svg"), HasSubstr(">Label 29<"));
  EXPECT_THAT(folder_.Read("out/labels.svg"), HasSubstr(">11 others<"));
}

TEST_F(PartitionCommand, RefusesWhatItCannotDoAndWritesNothing) {
  folder_.Write("a.csv", "0,0.5\n1,1.5\n");
  for (const auto& [flag, message] : std::map<std::string, std::string>{
           {"--partition=shards", "more shards than examples"},
           {"--partition=random", "some_iid"},
           {"--percent_iid=101", "percent_iid"},
           {"--dirichlet_alpha=0", "dirichlet_alpha"},
           {"--shards_per_client=0", "shards_per_client"},
           {"--input=a.csv", "does not go with --data_dir"},
       }) {
    const ProcessResult result = Partition({"--data_dir=a.csv", "--trainers=2", flag});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_THAT(Partition({"--trainers=2"}).err, HasSubstr("no data to split"));
  EXPECT_THAT(Partition({"--data_dir=a.csv"}).err, HasSubstr("give --trainers"));
  EXPECT_FALSE(exists(out_));
}

}  // namespace

}  // namespace rowhouse
