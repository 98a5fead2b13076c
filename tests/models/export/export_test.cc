#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <set>

#include "models/export/evaluation.h"
#include "models/export/inference_model.h"
#include "models/export/model_dir.h"
#include "models/export/tag_ranker.h"
#include "ps/base/random.h"
#include "tests/models/export/failing_disk.h"
#include "tests/models/export/saving.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::set<std::string> Entries(const Path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

void ExpectSameTables(const InferenceModel& model, const Network& network) {
  for (const TagSpace::Table table : {TagSpace::kTextEmb, TagSpace::kTagEmb, TagSpace::kConvW,
                                      TagSpace::kConvB, TagSpace::kFcW, TagSpace::kFcB}) {
    EXPECT_TRUE(std::ranges::equal(model.table(table), network.tables[table])) << table;
  }
}

std::vector<std::vector<ScoredTag>> Rank(const InferenceModel& model, const IdLists& texts,
                                         size_t k) {
  std::vector<std::vector<ScoredTag>> answers;
  TagRanker(model).Rank(ExamplesOf(texts), {k}, [&](size_t text, std::span<const ScoredTag> best) {
    EXPECT_EQ(text, answers.size());
    answers.emplace_back(best.begin(), best.end());
  });
  return answers;
}

class ExportTest : public testing::Test {
 protected:
  std::string LoadError() const {
    return ErrorOf([&] { InferenceModel model(folder_ / "m"); });
  }

  // The error for the colours with one change to model.json.
  std::string ErrorAfterEdit(const std::string& from, const std::string& to) const {
    Save(colours_.network, folder_ / "m", &colours_.names);
    std::string json = folder_.Read("m/model.json");
    folder_.Write("m/model.json", json.replace(json.find(from), from.size(), to));
    return LoadError();
  }

  TempFolder folder_;
  Colours colours_;
};

TEST_F(ExportTest, ReadsBackWhatWasSavedInAnyPieces) {
  const Network network({.words = 2500, .tags = 7, .emb_dim = 3, .hid_dim = 5, .win_size = 2}, 1);
  Save(network, folder_ / "deep/a", nullptr, 1);
  Save(network, folder_ / "b/", nullptr, 9999);
  EXPECT_EQ(folder_.Read("deep/a/weights.safetensors"), folder_.Read("b/weights.safetensors"));
  EXPECT_THAT(Entries(folder_ / "b"), ElementsAre("model.json", "weights.safetensors"));
  const InferenceModel model(folder_ / "b");
  EXPECT_EQ(model.names(), nullptr);
  EXPECT_EQ(model.config().win_size, 2U);
  ExpectSameTables(model, network);

  colours_.names.tokenizer = TokenizerKind::kBenchmark;
  Save(colours_.network, folder_ / "b", &colours_.names);
  EXPECT_TRUE(*InferenceModel(folder_ / "b").names() == colours_.names);
}

TEST_F(ExportTest, WritesTheDocumentedTensors) {
  Network network({.words = 1, .tags = 2, .emb_dim = 2, .hid_dim = 3, .win_size = 1}, 1);
  network.tables = {
      {1, 2},  {3, 4, 5, 6}, {7, 10, 8, 11, 9, 12}, {13, 14, 15}, {16, 18, 20, 17, 19, 21},
      {22, 23}};
  Save(network, folder_ / "m", nullptr);
  const std::string file = folder_.Read("m/weights.safetensors");
  EXPECT_THAT(file, AllOf(HasSubstr(R"("conv_w":{"dtype":"F32","shape":[2,3],)"),
                          HasSubstr(R"("conv_b":{"dtype":"F32","shape":[3],)"),
                          HasSubstr(R"("fc_w":{"dtype":"F32","shape":[3,2],)")));
  uint64_t header = 0;
  std::memcpy(&header, file.data(), 8);
  std::vector<float> values(23);
  ASSERT_EQ(file.size(), 8 + header + 4 * values.size());
  std::memcpy(values.data(), &file[8 + header], 4 * values.size());
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i], i + 1);
}

TEST_F(ExportTest, AFailureAtAnyPointLeavesTheOldModelAndNothingElse) {
  const Network old({.words = 5, .tags = 2, .hid_dim = 2}, 1);
  Save(old, folder_ / "m", nullptr);
  const auto error_after = [&](int operations) {
    FailingDisk disk(operations);
    return ErrorOf<Error>([&] { Save(colours_.network, folder_ / "m", &colours_.names, 2, disk); });
  };
  int operations = 0;
  for (; error_after(operations) == "disk full"; ++operations) {
    EXPECT_THAT(Entries(folder_.path()), ElementsAre("m"));
    ExpectSameTables(InferenceModel(folder_ / "m"), old);
  }
  EXPECT_GT(operations, 20);
  ExpectSameTables(InferenceModel(folder_ / "m"), colours_.network);
}

TEST_F(ExportTest, ADivergedRunSavesNothing) {
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    Colours diverged;
    diverged.network.tables[table].back() = table % 2 == 0 ? NAN : INFINITY;
    EXPECT_THAT(ErrorOf<Error>([&] { Save(diverged.network, folder_ / "m", nullptr); }),
                HasSubstr("training diverged: " + diverged.network.model.Tables()[table].name));
    EXPECT_THAT(Entries(folder_.path()), IsEmpty());
  }
}

TEST_F(ExportTest, RefusesEveryTruncationAndEveryChangedByte) {
  Save(colours_.network, folder_ / "m", &colours_.names);
  for (const std::string& name : Entries(folder_ / "m")) {
    const std::string whole = folder_.Read("m/" + name);
    // The last newline of model.json means nothing.
    for (size_t i = 0; i + 1 < whole.size(); ++i) {
      folder_.Write("m/" + name, whole.substr(0, i));
      ASSERT_THAT(LoadError(), AllOf(HasSubstr(name), Not(HasSubstr("\n")))) << i;
      std::string changed = whole;
      changed[i] ^= 1;
      folder_.Write("m/" + name, changed);
      ASSERT_THAT(LoadError(), AllOf(HasSubstr("/m/"), Not(HasSubstr("\n")))) << name << " " << i;
    }
    fs::remove(folder_ / "m" / name);
    EXPECT_THAT(LoadError(), AllOf(HasSubstr(name), HasSubstr("No such file")));
    folder_.Write("m/" + name, whole);
    EXPECT_EQ(LoadError(), "no error");
  }
}

TEST_F(ExportTest, SaysWhatIsWrongWithAForeignOrNewerManifest) {
  EXPECT_THAT(ErrorAfterEdit("rowhouse-model", "keras"), HasSubstr("not written by Rowhouse"));
  EXPECT_THAT(ErrorAfterEdit(R"("version": 1)", R"("version": 3)"),
              HasSubstr("format version 3 is newer than 2"));
  EXPECT_THAT(ErrorAfterEdit("conv", "lstm"), HasSubstr(R"(/network/encoder is "lstm")"));
  EXPECT_THAT(ErrorAfterEdit("unicode", "bpe"), HasSubstr(R"(/tokenizer/kind is "bpe")"));
  EXPECT_THAT(ErrorAfterEdit(R"("tags": 3)", R"("tags": -3)"), HasSubstr("not a whole number"));
  EXPECT_THAT(ErrorAfterEdit(R"("emb_dim": 3)", R"("emb_dim": 0)"), HasSubstr("no model can have"));
  // Believing it would take 48 GB.
  EXPECT_THAT(ErrorAfterEdit(R"("words": 4)", R"("words": 4000000000)"),
              HasSubstr("not the tensors of the network"));
  for (const std::string& json : {std::string("7"), std::string(R"({"format": [1]})"),
                                  std::string(8000, '[') + std::string(8000, ']')}) {
    folder_.Write("m/model.json", json);
    EXPECT_THAT(LoadError(), HasSubstr("not written by Rowhouse"));
  }
}

TEST_F(ExportTest, RanksAllTagsByTheirPlainCosines) {
  const Network network({.words = 50, .tags = 21, .hid_dim = 60}, 5);
  Save(network, folder_ / "m", nullptr);
  Random random(1);
  IdLists texts;
  for (int text = 0; text < 100; ++text) {
    for (size_t left = random.Below(12); left > 0; --left) texts.Push(random.Below(50));
    texts.EndList();
  }
  const InferenceModel model(folder_ / "m");
  const auto all = Rank(model, texts, 99);
  const auto best = Rank(model, texts, 2);
  ASSERT_EQ(all.size(), texts.size());
  for (size_t text = 0; text < texts.size(); ++text) {
    ASSERT_EQ(all[text].size(), texts[text].empty() ? 0 : 21);
    if (texts[text].empty()) continue;
    const std::vector<double> plain = network.PlainCosines(texts[text]);
    for (const auto& [tag, cosine] : all[text]) EXPECT_NEAR(cosine, plain[tag], 2e-6);
    EXPECT_TRUE(std::ranges::is_sorted(all[text], std::greater(), &ScoredTag::score));
    EXPECT_THAT(best[text], ElementsAre(FieldsAre(all[text][0].tag, all[text][0].score),
                                        FieldsAre(all[text][1].tag, all[text][1].score)));
  }
}

TEST_F(ExportTest, PrecisionCountsAnyOwnTagAsAHitAndNoWordsAsAMiss) {
  Save(colours_.network, folder_ / "m", nullptr);
  const InferenceModel model(folder_ / "m");
  Evaluation evaluation(model, {.k = 1});
  const auto add = [&](const std::vector<uint32_t>& tags, const std::vector<uint32_t>& words) {
    evaluation.Add({tags, words});
  };
  for (int round = 0; round < 21; ++round) {
    add({0}, {0});
    add({1, 2}, {3, 2});
    add({1}, {0});
    add({0}, {});
    add({7}, {1});
  }
  EXPECT_EQ(evaluation.Result().examples, 105U);
  EXPECT_DOUBLE_EQ(evaluation.Result().PrecisionAtOne(), 0.4);
}

TEST_F(ExportTest, ScoresAtKPoolAllOwnTagsAndRankOnlyTheKnownOnes) {
  Save(colours_.network, folder_ / "m", nullptr);
  const InferenceModel model(folder_ / "m");
  Evaluation evaluation(model, {.k = 2, .ranks = true});
  const auto add = [&](const std::vector<uint32_t>& tags, const std::vector<uint32_t>& words) {
    evaluation.Add({tags, words});
  };
  add({2, 0}, {0});  // ranks 3 and 1
  add({0, 7}, {1});  // rank 2, and none
  add({1}, {});      // rank 3
  const Scores& scores = evaluation.Result();
  EXPECT_DOUBLE_EQ(scores.PrecisionAtOne(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(scores.Total().precision(), 2.0 / 6);
  EXPECT_DOUBLE_EQ(scores.Total().recall(), 2.0 / 5);
  EXPECT_DOUBLE_EQ(scores.MeanRank(), 9.0 / 4);
  EXPECT_DOUBLE_EQ(scores.ShareOf(scores.CommonestTag()), 2.0 / 3);
  EXPECT_THAT(scores.tags, ElementsAre(FieldsAre(2, 2, 2), FieldsAre(1, 2, 0), FieldsAre(1, 0, 0)));
}

TEST_F(ExportTest, FindsEpochsAndTheCurrentOne) {
  const Path dir = folder_ / "dir";
  const auto error = [&] { return ErrorOf([&] { ResolveModel(dir); }); };
  EXPECT_THAT(error(), HasSubstr("dir: cannot open the folder"));
  for (const char* other : {"epoch_", "epoch_0", "epoch_03", "epoch_4.old", "epoch_99999999999"}) {
    fs::create_directories(dir / other);
  }
  EXPECT_THAT(error(), HasSubstr("neither model.json nor current.json"));
  for (const uint32_t epoch : {10, 2}) Save(colours_.network, EpochFolder(dir, epoch), nullptr);
  EXPECT_THAT(SavedEpochs(dir), ElementsAre(2, 10));
  EXPECT_THAT(error(), AllOf(HasSubstr("choose an epoch"), HasSubstr("epoch_10")));
  PublishCurrent(SystemDisk(), dir, 2);
  EXPECT_EQ(ResolveModel(dir), dir / "epoch_2");
  EXPECT_EQ(ResolveModel(dir / "epoch_10"), dir / "epoch_10");
  fs::remove_all(dir / "epoch_2");
  EXPECT_THAT(error(), HasSubstr("epoch_2, which is gone"));
}

// Never write these files again: they stand for the models that users have saved. The cosines were
// computed from them with NumPy, by docs/model-format.md.
TEST(StoredModelTest, OpensFormatVersion1) {
  const InferenceModel model(ResolveModel("tests/models/export/version_1"));
  ASSERT_NE(model.names(), nullptr);
  IdLists texts;
  texts.Add(WordFinder(*model.names()).Find("Rain, and CAFÉ prices rise").words);
  const std::vector<ScoredTag> best = Rank(model, texts, 3).at(0);
  ASSERT_EQ(best.size(), 3U);
  const auto expect = [&](size_t rank, std::string_view tag, float cosine) {
    EXPECT_EQ(model.names()->tags.Name(best[rank].tag), tag);
    EXPECT_NEAR(best[rank].score, cosine, 1e-5);
  };
  expect(0, "sport\tnews", -0.012305F);
  expect(1, "money\\market", -0.684291F);
  expect(2, "weather", -0.986625F);
}

}  // namespace
}  // namespace rowhouse
