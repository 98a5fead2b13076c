// Saved bag models, and the public class that tags with any model.
#include "models/export/tagger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <cmath>
#include <map>
#include <numeric>
#include <thread>

#include "models/export/tag_ranker.h"
#include "models/text/ngram.h"
#include "ps/base/random.h"
#include "tests/models/export/saving.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr size_t kNgramEmb = 2;

using Rows = std::map<Key, std::vector<float>>;

// A bag with random weights, and texts of which every other n-gram has a row.
struct Bag {
  Bag(uint32_t tags, uint32_t emb_dim, uint32_t ngrams)
      : config{.words = 30,
               .tags = tags,
               .emb_dim = emb_dim,
               .encoder = Encoder::kBag,
               .ngrams = ngrams} {
    Random random(tags);
    const auto add = [&](Rows& rows, Key key) {
      rows[key].resize(emb_dim);
      for (float& value : rows[key]) value = random.Around(1);
    };
    for (Key word = 0; word < config.words; ++word) add(tables[TagSpace::kTextEmb], word);
    for (Key tag = 0; tag < tags; ++tag) add(tables[TagSpace::kTagEmb], tag);
    for (size_t text = 0; text < TagRanker::kBatch + 7; ++text) {
      for (size_t left = random.Below(9); left > 0; --left) texts.Push(random.Below(config.words));
      texts.EndList();
      ForEachNgram(texts[text], ngrams, [&](Key key) {
        if (random.Below(2) == 0) add(tables[kNgramEmb], key);
      });
    }
  }

  void Save(const Path& folder) const {
    ModelWriter writer(SystemDisk(), folder, config, nullptr);
    std::vector<Key> keys;
    for (const auto& [key, row] : tables[kNgramEmb]) keys.push_back(key);
    if (config.ngrams > 1) writer.AppendHashedKeys(keys, keys.size());
    for (size_t table = 0; table < tables.size(); ++table) {
      std::vector<const float*> rows;
      for (const auto& [key, row] : tables[table]) rows.push_back(row.data());
      writer.Append(table, {.rows = rows});
    }
    writer.Publish();
  }

  double PlainCosine(Ids text, Key tag) const {
    std::vector<double> sum(config.emb_dim);
    const auto add = [&](const Rows& rows, Key key) {
      if (rows.contains(key)) std::ranges::transform(sum, rows.at(key), sum.begin(), std::plus());
    };
    for (const uint32_t word : text) add(tables[TagSpace::kTextEmb], word);
    ForEachNgram(text, config.ngrams, [&](Key key) { add(tables[kNgramEmb], key); });
    const auto dot = [](const auto& a, const auto& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const std::vector<float>& row = tables[TagSpace::kTagEmb].at(tag);
    return dot(sum, row) / std::sqrt(dot(sum, sum) * dot(row, row));
  }

  TagSpaceConfig config;
  std::array<Rows, 3> tables;
  IdLists texts;
};

void ExpectPlainCosines(const Bag& bag) {
  const TempFolder folder;
  bag.Save(folder / "m");
  const InferenceModel model(folder / "m");
  EXPECT_EQ(model.ngram_keys().size(), bag.tables[kNgramEmb].size());
  size_t visited = 0;
  TagRanker(model).Rank(ExamplesOf(bag.texts), {SIZE_MAX},
                        [&](size_t text, std::span<const ScoredTag> all) {
                          EXPECT_EQ(text, visited++);
                          EXPECT_EQ(all.size(), bag.texts[text].empty() ? 0 : bag.config.tags);
                          for (const auto& [tag, cosine] : all) {
                            ASSERT_NEAR(cosine, bag.PlainCosine(bag.texts[text], tag), 2e-6);
                          }
                        });
  EXPECT_EQ(visited, bag.texts.size());
}

TEST(SavedBag, GivesThePlainCosinesOfWordsAndKnownNgrams) {
  ExpectPlainCosines(Bag(2, 10, 1));
  ExpectPlainCosines(Bag(48, 64, 2));
  ExpectPlainCosines(Bag(101, 91, 5));
}

TEST(SavedBag, MayHaveAdmittedNoNgram) {
  Bag bag(3, 4, 2);
  bag.tables[kNgramEmb].clear();
  ExpectPlainCosines(bag);
}

TEST(SavedBag, TheBestTagsAreTheStartOfTheWholeRankingEvenAmongEquals) {
  const TempFolder folder;
  Bag bag(300, 5, 1);
  Rows& tags = bag.tables[TagSpace::kTagEmb];
  for (Key tag = 100; tag < 300; ++tag) tags[tag] = tags[tag % 70];
  bag.Save(folder / "m");
  const InferenceModel model(folder / "m");
  TagRanker ranker(model);
  std::vector<std::vector<uint32_t>> rankings;
  ranker.ScoreTags(ExamplesOf(bag.texts), [&](size_t /*text*/, std::span<const float> cosines) {
    std::vector<uint32_t>& ranking = rankings.emplace_back(cosines.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, std::greater(), [&](uint32_t tag) { return cosines[tag]; });
  });
  for (const size_t k : {0, 1, 2, 7, 151, 300}) {
    ranker.Rank(ExamplesOf(bag.texts), {k}, [&](size_t text, std::span<const ScoredTag> best) {
      const auto expected = std::span(rankings[text]).first(std::min(k, rankings[text].size()));
      EXPECT_TRUE(std::ranges::equal(best, expected, {}, &ScoredTag::tag)) << k;
    });
  }
}

TEST(SavedBag, IsRefusedIfItsManifestHasOtherNgrams) {
  const TempFolder folder;
  Bag(3, 4, 2).Save(folder / "m");
  const std::string whole = folder.Read("m/model.json");
  const auto error_after = [&](const std::string& from, const std::string& to) {
    folder.Write("m/model.json", std::string(whole).replace(whole.find(from), from.size(), to));
    return ErrorOf([&] { InferenceModel model(folder / "m"); });
  };
  EXPECT_THAT(error_after("polynomial64", "fnv"), HasSubstr(R"(/network/ngram_hash is "fnv")"));
  EXPECT_THAT(error_after(R"(rows": )", R"(rows": 4000000)"), HasSubstr("not the tensors"));
  EXPECT_THAT(error_after(R"(ngrams": 2)", R"(ngrams": 1)"), HasSubstr("not the tensors"));
  EXPECT_THAT(error_after(R"(ngrams": 2)", R"(ngrams": 99)"), HasSubstr("no model can have"));
}

auto Is(std::string_view tag, float score) { return FieldsAre(tag, FloatNear(score, 1e-5)); }

TEST(Tagger, GivesTheBestTagsAboveAThreshold) {
  const TempFolder folder;
  const Colours colours;
  Save(colours.network, folder / "m", &colours.names);
  const Tagger tagger(folder / "m");
  EXPECT_THAT(tagger.Tag("Green, not mauve"), ElementsAre(Is("leafy", 1)));
  EXPECT_THAT(tagger.Tag("sky", 9),
              ElementsAre(Is("cold\t\"wet\"", 1), Is("warm", 0), Is("leafy", 0)));
  EXPECT_THAT(tagger.Tag("red", 9, 0.5), ElementsAre(Is("warm", 1)));
  EXPECT_THAT(tagger.Tag("mauve"), IsEmpty());
}

#ifdef __x86_64__
// A program that was linked with -ffast-math runs in this mode.
TEST(Tagger, RanksCosinesOfZeroWhereSubnormalNumbersCountAsZero) {
  const TempFolder folder;
  const Colours colours;
  Save(colours.network, folder / "m", &colours.names);
  const Tagger tagger(folder / "m");
  std::jthread([&tagger] {
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    EXPECT_THAT(tagger.Tag("sky", 3),
                ElementsAre(Is("cold\t\"wet\"", 1), Is("warm", 0), Is("leafy", 0)));
  }).join();
}
#endif

TEST(Tagger, RefusesWhatCannotTagText) {
  const TempFolder folder;
  Save(Colours().network, folder / "ids", nullptr);
  EXPECT_THAT(ErrorOf([&] { Tagger tagger(folder / "ids"); }), HasSubstr("ids but no words"));
  EXPECT_THAT(ErrorOf([&] { Tagger tagger(folder / "none"); }), HasSubstr("cannot open"));
}

// Never write these files again: they stand for the models that users have saved. The cosines were
// computed from them with NumPy, by docs/model-format.md.
TEST(Tagger, ManyThreadsShareAStoredBagOfFormatVersion1) {
  const Tagger tagger("tests/models/export/version_1_bag");
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&tagger] {
      for (int round = 0; round < 200; ++round) {
        ASSERT_THAT(
            tagger.Tag("Heavy rain, and CAFÉ prices rise", 3),
            ElementsAre(Is("money", 0.391689), Is("weather", 0.169640), Is("sport", -0.944381)));
        ASSERT_THAT(tagger.Tag("team wins"), ElementsAre(Is("sport", 0.713984)));
      }
    });
  }
}

// The same holds for these. The text has a word twice, and one that is known by its subwords alone.
TEST(Tagger, OpensStoredModelsOfFormatVersion2) {
  constexpr std::string_view kText = "A ripe pear, ripe hamers!";
  EXPECT_THAT(Tagger("tests/models/export/version_2_axes").Tag(kText, 3),
              ElementsAre(Is("fruit", 0.979342), Is("tool", 0.202210), Is("pet", -0.000154)));
  EXPECT_THAT(Tagger("tests/models/export/version_2_quantized").Tag(kText, 3),
              ElementsAre(Is("fruit", 0.976447), Is("tool", 0.214069), Is("pet", 0.026950)));
}

}  // namespace
}  // namespace rowhouse
