// The bag encoder, and the losses over a pool of negatives.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>

#include "models/tagspace/pooled_loss.h"
#include "models/tagspace/tagspace.h"
#include "models/text/ngram.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

using ::testing::ElementsAre;
using Words = std::vector<uint32_t>;

// A bag whose rows are made at random when they are first asked for.
struct Bag {
  explicit Bag(const TagSpaceConfig& config, TagSpace::FromData data = {})
      : model(config, {}, 1, std::move(data)) {}

  std::vector<float>& Row(size_t table, Key key) {
    std::vector<float>& row = rows[{table, key}];
    while (row.size() < model.config().emb_dim) row.push_back(random.Around(1));
    return row;
  }

  Score Run(std::span<const Example> batch) {
    computation->Prepare(batch);
    std::vector<std::vector<const float*>> found(gradients.size());
    std::vector<TableView> views(gradients.size());
    for (size_t table = 0; table < views.size(); ++table) {
      for (const Key key : computation->Keys(table)) found[table].push_back(Row(table, key).data());
      views[table].rows = found[table];
    }
    return computation->Run(views, gradients);
  }

  TagSpace model;
  std::unique_ptr<Computation> computation = model.NewComputation();
  std::vector<Gradient> gradients = std::vector<Gradient>(model.Tables().size());
  std::map<std::pair<size_t, Key>, std::vector<float>> rows;
  Random random{1};
};

void ExpectFiniteDifferences(Bag& bag, const std::vector<Example>& batch) {
  const size_t width = bag.model.config().emb_dim;
  bag.Run(batch);
  const std::vector<Gradient> gradients = bag.gradients;
  for (size_t table = 0; table < gradients.size(); ++table) {
    ASSERT_FALSE(gradients[table].keys.empty());
    for (size_t i = 0; i < gradients[table].values.size(); i += 5) {
      constexpr float kNudge = 2e-3F;
      float& weight = bag.Row(table, gradients[table].keys[i / width])[i % width];
      weight += kNudge;
      const double above = bag.Run(batch).loss;
      weight -= 2 * kNudge;
      const double below = bag.Run(batch).loss;
      weight += kNudge;
      ASSERT_NEAR(gradients[table].values[i], (above - below) / (2 * kNudge) / batch.size(), 1e-3)
          << "loss " << static_cast<int>(bag.model.config().loss) << ", table " << table;
    }
  }
}

TEST(WeightedBag, GradientsMatchFiniteDifferencesWithSubwordsClassWeightsAndUntaggedRows) {
  const auto subwords = std::make_shared<SubwordIndex>(
      Vocabulary::Parse("pay\npaying\nrepay\n!\nloss\nlost\n", ""), SubwordLengths{2, 4});
  const Words words = {3, 1, 4, 1, 5, 0, 2};
  const Words tags = {1, 7, 20};
  const std::vector<Example> batch = {
      {{tags.data(), 1}, words, 1}, {tags, {words.data(), 4}, 2}, {{}, {&words[4], 3}, 3}};
  std::vector<float> tag_weights(21, 0.5F);
  tag_weights[7] = 2;
  for (const Loss loss :
       {Loss::kHardest, Loss::kSoftmax, Loss::kSquaredHinge, Loss::kLogistic, Loss::kMultinomial}) {
    Bag bag({.words = 6,
             .tags = 21,
             .emb_dim = 21,
             .neg_size = 20,
             .margin = 1.5F,
             .word_dropout = 0.2F,
             .encoder = Encoder::kBag,
             .loss = loss,
             .ngrams = 3,
             .idf = true,
             .subword_rows = subwords->rows()},
            {subwords, tag_weights});
    ExpectFiniteDifferences(bag, batch);
  }
}

TEST(AxisLoss, HasTheValuesOfItsDefinitions) {
  const auto loss_of = [](Loss loss, const Words& own) {
    Bag bag({.words = 1, .tags = 3, .emb_dim = 3, .encoder = Encoder::kBag, .loss = loss});
    bag.Row(TagSpace::kTextEmb, 0) = {1, 0.5, -2};
    bag.Row(TagSpace::kTagEmb, 0) = {0.5, 0, 1};
    return bag.Run(std::vector<Example>{{own, Words{0}}}).loss;
  };
  EXPECT_NEAR(loss_of(Loss::kSquaredHinge, {0}), (0.25 + 0.25) / 2, 1e-6);
  EXPECT_NEAR(loss_of(Loss::kSquaredHinge, {}), (2.25 + 0.25) / 2, 1e-6);
  EXPECT_NEAR(loss_of(Loss::kLogistic, {0}),
              std::log((1 + 2 * std::exp(-1.5)) * (1 + std::exp(0.5) / 2) * (1 + std::exp(-1) / 2)),
              1e-5);
  EXPECT_NEAR(loss_of(Loss::kMultinomial, {0}), std::log(1 + std::exp(-1) + std::exp(-2.5)), 1e-5);
}

TEST(Bag, GradientsMatchFiniteDifferencesUnderEachLoss) {
  const Words words = {3, 1, 4, 1, 5, 9, 2};
  const Words tags = {7, 20, 33};
  const std::vector<Example> batch = {{{tags.data(), 1}, words, 1},
                                      {tags, {words.data(), 3}, 2},
                                      {{&tags[2], 1}, {&words[6], 1}, 3}};
  for (const Loss loss : {Loss::kHardest, Loss::kWarp, Loss::kSoftmax}) {
    Bag bag({.words = 10,
             .tags = 40,
             .emb_dim = 19,
             .neg_size = 20,
             .margin = 1.5F,
             .word_dropout = 0.2F,
             .encoder = Encoder::kBag,
             .loss = loss,
             .ngrams = 3});
    ExpectFiniteDifferences(bag, batch);
  }
}

// One word along the x axis, and tags whose cosines with it are given. Tags 0 and 1 are its own.
Score ScoreOf(Loss loss, const std::vector<float>& cosines) {
  const auto tags = static_cast<uint32_t>(cosines.size());
  Bag bag({.words = 1,
           .tags = tags,
           .emb_dim = 2,
           .neg_size = tags,
           .margin = 0.25F,
           .encoder = Encoder::kBag,
           .loss = loss});
  bag.Row(TagSpace::kTextEmb, 0) = {2, 0};
  for (Key tag = 0; tag < tags; ++tag) {
    bag.Row(TagSpace::kTagEmb, tag) = {cosines[tag], std::sqrt(1 - cosines[tag] * cosines[tag])};
  }
  const Words own = {0, 1};
  return bag.Run(std::vector<Example>{{own, {own.data(), 1}}});
}

TEST(PooledLoss, HasTheValuesOfItsDefinitionsAndSparesOwnTags) {
  const std::vector<float> cosines = {0.5F, 0.5F, 0.4F, 0.4F, 0.4F};
  EXPECT_NEAR(ScoreOf(Loss::kHardest, cosines).loss, 0.15, 1e-6);
  // The first draw violates the margin, which suggests the rank 4.
  EXPECT_NEAR(ScoreOf(Loss::kWarp, cosines).loss, 0.15 * (1 + std::log(4)), 1e-6);
  EXPECT_NEAR(ScoreOf(Loss::kSoftmax, cosines).loss, std::log(1 + 3 / std::numbers::e), 1e-5);
  EXPECT_EQ(ScoreOf(Loss::kHardest, {0.5F, 0.5F, 0.2F}).loss, 0);
  EXPECT_EQ(ScoreOf(Loss::kWarp, {0.5F, 0.5F}).loss, 0);
  EXPECT_EQ(ScoreOf(Loss::kHardest, {0.1F, 0.9F, 0.5F}).correct, 1);
  EXPECT_EQ(ScoreOf(Loss::kHardest, {0.1F, 0.4F, 0.5F}).correct, 0);
}

TEST(PooledLoss, ReadsFewTagsHoweverManyThereAreAndAllAsOften) {
  const Words own = {0};
  PooledLoss huge({.words = 1, .tags = 100'000, .neg_size = 50});
  huge.Draw(std::vector<Example>(64, {own, own}));
  EXPECT_EQ(huge.keys().size(), 52);

  PooledLoss small({.words = 1, .tags = 10, .neg_size = 2});
  std::vector<int> drawn(10);
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    small.Draw(std::vector<Example>{{own, own, seed}});
    for (const Key tag : small.keys().first(3)) ++drawn[tag];
  }
  for (const int times : drawn) EXPECT_NEAR(times, 900, 100);
}

TEST(Ngrams, IncludeTheEdgesAndKeepTheirKeys) {
  std::vector<Key> keys;
  ForEachNgram(Words{4}, 3, [&](Key key) { keys.push_back(key); });
  constexpr Key kEdge = (Key{1} << 32) + 1;
  constexpr Key kBase = 0x9E3779B97F4A7C15;
  EXPECT_THAT(
      keys, ElementsAre(kEdge * kBase + 5, (kEdge * kBase + 5) * kBase + kEdge, 5 * kBase + kEdge));
}

}  // namespace
}  // namespace rowhouse
