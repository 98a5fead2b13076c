#include "models/tagspace/tagspace.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ps/base/random.h"
#include "tests/models/tagspace/runner.h"
#include "tests/support/errors.h"
#include "tests/support/instruction_sets.h"

namespace rowhouse {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class KernelTest : public InstructionSetTest {
 protected:
  uint32_t Between(uint32_t least, uint32_t most) {
    return least + random_.Below(most - least + 1);
  }

  Random random_{7};
};

INSTANTIATE_TEST_SUITE_P(, KernelTest, InstructionSets(), InstructionSetName);

TEST_P(KernelTest, MatchesEigenAtTheBenchmarksSizes) {
  const Network network({.words = 300, .tags = 4, .neg_size = kEveryTag}, 1);
  Runner runner(network);
  ExpectPlainResult(runner, Batch(network.model.config(), {35, 1, 2, 42, 17}, random_));
}

TEST_P(KernelTest, MatchesEigenOnRandomShapes) {
  for (int round = 0; round < 80; ++round) {
    SCOPED_TRACE(round);
    const TagSpaceConfig config{.words = Between(1, 60),
                                .tags = Between(2, 9),
                                .emb_dim = Between(2, round % 2 == 0 ? 6 : 40),
                                .hid_dim = Between(1, 120),
                                .win_size = Between(1, 12),
                                .neg_size = kEveryTag,
                                .margin = random_.Unit()};
    const Network network(config, round);
    Runner runner(network);
    // The second batch meets what the first left in scratch memory.
    for (const uint32_t most : {round % 8 == 0 ? 80 : 6, 3}) {
      std::vector<size_t> lengths(Between(1, most));
      for (size_t& length : lengths) length = Between(1, 24);
      ExpectPlainResult(runner, Batch(config, lengths, random_));
    }
  }
}

TEST_P(KernelTest, MatchesEigenOnTextsLongerThanItsScratchMemory) {
  const Network network(
      {.words = 500, .tags = 3, .hid_dim = 20, .win_size = 4, .neg_size = kEveryTag, .margin = 2},
      2);
  Runner runner(network);
  ExpectPlainResult(runner, Batch(network.model.config(), {3, 10001, 80, 81, 1700}, random_));
}

TEST_P(KernelTest, GivesTheSameBitsWhateverTheAlignmentAndTheBatchBefore) {
  const Network network({.words = 90, .tags = 5, .hid_dim = 77, .margin = 1}, 3);
  const Batch batch(network.model.config(), {9, 30, 4}, random_);
  Runner fresh(network);
  const double loss = fresh.Run(batch.examples()).loss;
  Runner used(network);
  for (size_t shift = 1; shift < 16; ++shift) {
    used.Run(Batch(network.model.config(), {shift, 50, 7, 7}, random_).examples());
    EXPECT_EQ(used.Run(batch.examples(), shift).loss, loss);
    for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
      EXPECT_EQ(used.gradients[table].keys, fresh.gradients[table].keys);
      EXPECT_TRUE(used.gradients[table].values == fresh.gradients[table].values) << table;
    }
  }
}

TEST_P(KernelTest, GradientsAreTheFiniteDifferencesOfTheLoss) {
  Network network({.words = 12,
                   .tags = 6,
                   .emb_dim = 5,
                   .hid_dim = 7,
                   .win_size = 4,
                   .neg_size = 2,
                   .margin = 2,
                   .word_dropout = 0.2F},
                  4);
  const Batch batch(network.model.config(), {6, 1, 9}, random_);
  Runner exact(network);
  exact.Run(batch.examples());
  Runner moved(network);
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    const std::vector<float> gradient = exact.WholeGradient(table);
    EXPECT_GT(std::ranges::max(gradient), 0.02);
    for (size_t i = 0; i < gradient.size(); ++i) {
      constexpr float kStep = 1e-3F;
      float& weight = network.tables[table][i];
      const float original = weight;
      const auto mean_loss = [&](float value) {
        weight = value;
        return moved.Run(batch.examples()).loss / 3;
      };
      const double slope =
          (mean_loss(original + kStep) - mean_loss(original - kStep)) / (2 * kStep);
      weight = original;
      EXPECT_NEAR(gradient[i], slope, 1e-3) << "table " << table << ", value " << i;
    }
  }
}

TEST(TagSpaceTest, DeclaresTheBenchmarksTablesAndInitialRanges) {
  const TagSpace model({.words = 590, .tags = 14}, {.rate = 0.5F}, 9);
  const auto is = [](const char* name, TableKind kind, int rows, int width, float spread) {
    return testing::FieldsAre(
        name, kind, rows, width, testing::Field(&Initializer::spread, testing::FloatEq(spread)),
        testing::Field(&Optimizer::rate, 0.5F), Precision::kFloat32, testing::_, false);
  };
  EXPECT_THAT(model.Tables(),
              ElementsAre(is("text_emb", TableKind::kSparse, 590, 10, 0.1F),
                          is("tag_emb", TableKind::kSparse, 14, 10, 0.5F),
                          is("conv_w", TableKind::kDense, 1000, 50, std::sqrt(6.0F / 1050)),
                          is("conv_b", TableKind::kDense, 1, 1000, 0),
                          is("fc_w", TableKind::kDense, 10, 1000, std::sqrt(6.0F / 1010)),
                          is("fc_b", TableKind::kDense, 1, 10, 0)));
  EXPECT_EQ(model.Tables()[TagSpace::kConvW].initializer.seed, 9U);
}

TEST(TagSpaceTest, RefusesSenselessSettingsByName) {
  const auto error = [](const TagSpaceConfig& config) {
    return ErrorOf([&] { TagSpace(config, {}, 1); });
  };
  EXPECT_THAT(error({.words = 0, .tags = 2}), HasSubstr("no words"));
  EXPECT_THAT(error({.words = 1, .tags = 1}), HasSubstr("only one tag"));
  EXPECT_EQ(error({.words = 1, .tags = 2, .emb_dim = 0}), "--emb_dim=0: must be from 1 to 1024");
  EXPECT_THAT(error({.words = 1, .tags = 2, .hid_dim = 65537}), HasSubstr("--hid_dim=65537"));
  EXPECT_THAT(error({.words = 1, .tags = 2, .win_size = 65}), HasSubstr("--win_size=65"));
  EXPECT_THAT(error({.words = 1, .tags = 2, .emb_dim = 1024, .hid_dim = 65536}),
              HasSubstr("their product"));
  EXPECT_THAT(error({.words = 1, .tags = 2, .neg_size = 0}), HasSubstr("--neg_size=0"));
  EXPECT_THAT(error({.words = 1, .tags = 2, .margin = NAN}), HasSubstr("--margin=nan"));
  EXPECT_THAT(error({.words = 1, .tags = 2, .word_dropout = 1}), HasSubstr("--word_dropout=1"));
}

TEST(TagSpaceTest, DrawsOneOwnTagAndUniformNegativesFromTheRest) {
  const Network network({.words = 1, .tags = 6, .hid_dim = 1, .neg_size = 1}, 1);
  Runner runner(network);
  const std::vector<uint32_t> tags = {4, 0, 3};
  const std::vector<uint32_t> words = {0};
  std::map<Key, int> draws;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    const Example example{tags, words, seed};
    runner.computation->Prepare({&example, 1});
    const std::vector<Key> keys = runner.Keys(TagSpace::kTagEmb);
    ASSERT_THAT(keys, UnorderedElementsAre(testing::AnyOf(0, 3, 4), testing::AnyOf(1, 2, 5)));
    for (const Key key : keys) ++draws[key];
  }
  for (Key tag = 0; tag < 6; ++tag) EXPECT_NEAR(draws[tag], 1000, 100) << tag;
}

TEST(TagSpaceTest, WordDropoutDropsItsShareButNeverEveryWord) {
  const Network network({.words = 2000, .tags = 2, .hid_dim = 1, .word_dropout = 0.75F}, 1);
  Runner runner(network);
  std::vector<uint32_t> words(2000);
  std::iota(words.begin(), words.end(), 0);
  const auto kept = [&](size_t length, uint64_t seed) {
    const Example example{Ids(words).first(1), Ids(words).first(length), seed};
    runner.computation->Prepare({&example, 1});
    return runner.Keys(TagSpace::kTextEmb);
  };
  EXPECT_NEAR(kept(2000, 1).size(), 500, 60);
  EXPECT_EQ(kept(2000, 1), kept(2000, 1));
  EXPECT_NE(kept(2000, 1), kept(2000, 2));
  for (uint64_t seed = 0; seed < 50; ++seed) EXPECT_THAT(kept(1, seed), ElementsAre(0));
}

TEST(TagSpaceTest, AsksForDistinctKeysAndReturnsOnlyRowsWithAGradient) {
  const Network network({.words = 50, .tags = 3, .hid_dim = 1, .win_size = 1, .margin = 2}, 1);
  Runner runner(network);
  const std::vector<uint32_t> one_tag = {1};
  const std::vector<uint32_t> every_tag = {0, 1, 2};
  const std::vector<uint32_t> first = {7, 8, 7};
  const std::vector<uint32_t> second = {9, 8};
  runner.Run(std::vector<Example>{{one_tag, first}, {every_tag, second}});
  EXPECT_THAT(runner.Keys(TagSpace::kTextEmb), UnorderedElementsAre(7, 8, 9));
  // One filter of one word has one winner.
  EXPECT_THAT(runner.gradients[TagSpace::kTextEmb].keys, ElementsAre(testing::AnyOf(7, 8)));
  EXPECT_EQ(runner.gradients[TagSpace::kTagEmb].keys.size(), 2U);

  const Score score = runner.Run(std::vector<Example>{{every_tag, second}});
  EXPECT_EQ(score.loss, 0);
  EXPECT_THAT(runner.gradients, Each(testing::FieldsAre(IsEmpty(), IsEmpty())));
}

TEST(TagSpaceTest, ZeroVectorsGiveNoNaNButOverflowIsNotHidden) {
  Random random(1);
  Network network({.words = 9, .tags = 3, .hid_dim = 20}, 1);
  const Batch batch(network.model.config(), {4, 5}, random);
  Runner runner(network);
  for (std::vector<float>& table : network.tables) std::ranges::fill(table, 0);
  EXPECT_FLOAT_EQ(runner.Run(batch.examples()).loss, 0.2F);
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    EXPECT_THAT(runner.WholeGradient(table), Each(0));
  }

  for (std::vector<float>& table : network.tables) std::ranges::fill(table, 1e30F);
  EXPECT_TRUE(std::isnan(runner.Run(batch.examples()).loss));
  EXPECT_THAT(runner.WholeGradient(TagSpace::kFcB), Each(testing::IsNan()));
}

}  // namespace
}  // namespace rowhouse
