// Training from a user's own file, with settings chosen for it.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "ps/base/random.h"
#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

// Noise around two words that give the tag away: by which they are, or only by their order.
std::string Lines(int rows, bool by_order, uint64_t seed) {
  Random random(seed);
  std::string text;
  for (int row = 0; row < rows; ++row) {
    const bool up = random.Below(2) == 0;
    const char* clue = by_order ? (up ? "low high" : "high low") : (up ? "high high" : "low low");
    text += fmt::format("__label__{} w{} {} w{}\n", up ? "up" : "down", random.Below(300), clue,
                        random.Below(300));
  }
  return text;
}

class Auto : public ::testing::Test {
 protected:
  void Write(int rows, bool by_order) const {
    folder_.Write("train.txt", Lines(rows, by_order, 1));
    folder_.Write("test.txt", Lines(200, by_order, 2));
  }

  // Returns the summary.
  nlohmann::json Train(const Flags& flags = {}) {
    result_ = RunProcess(
        flags + Flags{"--input=train.txt", "--test_input=test.txt", "--summary=summary.json"},
        {.folder = folder_.path()});
    EXPECT_EQ(result_.status, 0) << result_;
    return nlohmann::json::parse(folder_.Read("summary.json"));
  }

  const TempFolder folder_;
  ProcessResult result_;
};

TEST_F(Auto, TakesBigramsOnlyWhereTheyHelpAndStopsEarly) {
  for (const bool by_order : {false, true}) {
    Write(7000, by_order);
    const nlohmann::json summary = Train();
    EXPECT_EQ(summary["settings"]["ngrams"], by_order ? 2 : 1);
    EXPECT_LT(summary["history"].size(), 15);
    EXPECT_GT(summary["history"].back()["accuracy"], 0.95);
  }
}

TEST_F(Auto, TakesBigramsForFewRowsOnlyWhereTheyWin) {
  for (const bool by_order : {false, true}) {
    Write(600, by_order);
    EXPECT_EQ(Train()["settings"]["ngrams"], by_order ? 2 : 1);
  }
}

TEST_F(Auto, ChoosesTheSameWhateverTheTestRowsAndTheOrderOfRows) {
  Write(7000, true);
  const nlohmann::json first = Train();
  folder_.Write("test.txt", Lines(200, false, 3));
  EXPECT_EQ(Train()["settings"], first["settings"]);

  Write(7000, true);
  std::istringstream text(folder_.Read("train.txt"));
  std::multiset<std::string> sorted;
  for (std::string line; std::getline(text, line);) sorted.insert(line + "\n");
  folder_.Write("train.txt", fmt::format("{}", fmt::join(sorted, "")));
  EXPECT_NEAR(Train()["history"].back()["accuracy"].get<double>(),
              first["history"].back()["accuracy"].get<double>(), 0.01);
}

TEST_F(Auto, WarnsWithoutTestDataOfTagsThatCannotBeLearntEvenIfRowsRepeat) {
  Random random(1);
  std::string text;
  for (int row = 0; row < 2000; ++row) {
    text += fmt::format("__label__{} w{}\n", random.Below(5) == 0 ? "rare" : "usual", row);
  }
  folder_.Write("train.txt", text + text);
  EXPECT_THAT(RunProcess({"--input=train.txt"}, {.folder = folder_.path()}).err,
              HasSubstr("no better than the commonest tag"));
}

TEST_F(Auto, PrintsFlagsThatGiveTheSameRun) {
  Write(7000, true);
  const nlohmann::json chosen = Train();
  const std::string line = result_.err.substr(result_.err.find("--preset=benchmark"));
  std::istringstream words(line.substr(0, line.find('\n')));
  const nlohmann::json again = Train({std::istream_iterator<std::string>(words), {}});
  EXPECT_EQ(again["settings"], chosen["settings"]);
  EXPECT_EQ(again["history"], chosen["history"]);
}

TEST_F(Auto, ObeysEveryFlagThatIsGivenEvenAtItsDefault) {
  Write(7000, true);
  const nlohmann::json settings = Train({"--ngrams=1", "--pass_num=10", "--emb_dim=7"})["settings"];
  EXPECT_EQ(settings["ngrams"], 1);
  EXPECT_EQ(settings["pass_num"], 10);
  EXPECT_EQ(settings["emb_dim"], 7);
  EXPECT_EQ(settings["encoder"], "bag");
}

TEST_F(Auto, SavesOnlyTheLastOfThePassesThatItChoseAndCannotScore) {
  Write(10, false);
  const Flags flags = {"--input=train.txt", "--model_dir=m"};
  ASSERT_EQ(RunProcess(flags, {.folder = folder_.path()}).status, 0);
  EXPECT_TRUE(exists(folder_.path() / "m/epoch_20"));
  EXPECT_FALSE(exists(folder_.path() / "m/epoch_1"));
  ASSERT_EQ(RunProcess(flags + Flags{"--pass_num=2"}, {.folder = folder_.path()}).status, 0);
  EXPECT_TRUE(exists(folder_.path() / "m/epoch_1"));
  EXPECT_THAT(RunProcess(flags, {.folder = folder_.path()}).err, HasSubstr("epoch 1, 2 will stay"));
}

TEST_F(Auto, TrainsOnTenRowsAndEnds) {
  Write(10, false);
  EXPECT_EQ(Train()["history"].size(), 20);
  EXPECT_THAT(result_.out, HasSubstr("finish training"));
}

TEST_F(Auto, ChoosesAndLearnsOnThreadsThatRace) {
  Write(7000, true);
  const nlohmann::json summary = Train({"--threads=3"});
  EXPECT_EQ(summary["settings"]["ngrams"], 2);
  EXPECT_EQ(summary["examples"], 7000 * summary["history"].size());
  EXPECT_GT(summary["history"].back()["accuracy"], 0.95);
}

TEST_F(Auto, StaysFiniteWithThousandsOfTagsAtAHighRate) {
  std::string text;
  for (int row = 0; row < 3000; ++row)
    text += fmt::format("__label__t{0} w{0} w{1}\n", row, row % 7);
  folder_.Write("train.txt", text);
  folder_.Write("test.txt", text);
  for (const std::string loss : {"hardest", "warp", "softmax"}) {
    const nlohmann::json summary =
        Train({"--loss", loss, "--optimizer=sgd", "--base_lr=1000", "--pass_num=3"});
    EXPECT_TRUE(summary["history"].back()["loss"].is_number()) << loss;
  }
}

TEST_F(Auto, LearnsBigramsOnThreadsAndServersUnderEveryStrategy) {
  Write(7000, true);
  for (const std::string strategy : {"sync", "async", "ssp", "geo"}) {
    const nlohmann::json summary =
        Train({"launch", "--pservers=2", "--trainers=2", "--threads=2", "--strategy", strategy});
    EXPECT_GT(summary["history"].back()["accuracy"], 0.95) << strategy;
  }
}

}  // namespace
}  // namespace rowhouse
