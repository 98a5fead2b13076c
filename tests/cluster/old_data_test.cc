// Never write the samples again: they stand for the folders that users have. Each holds 12 rows
// about fruit and tools, and 3 test rows, of which one has a tag that no training row has.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

void ExpectOpensWhole(const std::string& name, const std::string& train, const std::string& test,
                      const Flags& command) {
  const Path sample = std::filesystem::absolute("tests/cluster/format_1") / name;
  const TempFolder folder;
  const Flags data = {"--train_dir",      sample / train,          "--test_dir",
                      sample / test,      "--vocab_text_path",     sample / "vocab_text.txt",
                      "--vocab_tag_path", sample / "vocab_tag.txt"};
  const ProcessResult result =
      RunProcess(command + data + Flags{"--batch_size=3", "--hid_dim=8", "--summary=run.json"},
                 {.folder = folder.path()});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(nlohmann::json::parse(folder.Read("run.json"))["examples"], 12);
  EXPECT_EQ(folder.Read("model_/epoch_1/words.txt"), ReadFile(sample / "word_names.txt", SIZE_MAX));
  // The tokeniser came along too, since it folds the case.
  EXPECT_THAT(RunProcess({"predict", "--model_dir=model_"},
                         {.folder = folder.path(), .input = "CRÈME\ntop\n"})
                  .out,
              testing::MatchesRegex("(fruit|tool)\t[-0-9.]+\n\n"));
}

TEST(OldData, PreparedVersion1StillTrains) {
  ExpectOpensWhole("prepared", "train_data", "test_data", {"train", "--pass_num=1"});
}

TEST(OldData, PartitionedVersion1StillTrains) {
  ExpectOpensWhole("partitioned", "client_{id}", "test",
                   {"simulate", "--strategy=fedavg", "--trainers=2", "--rounds=1"});
}

}  // namespace
}  // namespace rowhouse
