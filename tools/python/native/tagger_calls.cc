#include <algorithm>

#include "models/export/model_dir.h"
#include "models/export/tag_name.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "tools/python/native/boundary.h"

namespace rowhouse {

// Python lets one thread at a time use it.
class PythonTagger {
 public:
  explicit PythonTagger(const Path& folder)
      : model_(OpenModel(folder)), finder_(NamesOf(*model_, folder)) {}

  SavedModel& model() { return *model_; }

  // Calls visit(examples) for the texts in order, a few at a time.
  template <typename Visitor>
  void ForEachBatch(const BorrowedTexts& texts, const Visitor& visit) {
    constexpr size_t kTextsInABatch = 32;
    for (size_t first = 0; first < texts.size(); first += kTextsInABatch) {
      batch_.Clear();
      for (size_t i = first; i < std::min(texts.size(), first + kTextsInABatch); ++i)
        batch_.Add(finder_.Find(texts[i]));
      visit(batch_.examples());
    }
  }

 private:
  static const TextNames& NamesOf(const SavedModel& model, const Path& folder) {
    if (model.columns())
      Fail<InputError>("{} is a click model; use rowhouse.ClickModel", folder.native());
    CheckReadsText(model.names(), folder);
    return *model.names();
  }

  const std::unique_ptr<SavedModel> model_;
  WordFinder finder_;
  Batch batch_;
};

extern "C" {

int RhOpenTagger(Borrowed<const char> path, PythonTagger** opened) {
  return Guarded([&] {
    const Path folder = ResolveModel(TextOf(path));
    auto tagger = std::make_unique<PythonTagger>(folder);
    const SavedModel& model = tagger->model();
    std::vector<std::string> tags(model.shape().tags);
    for (uint32_t tag = 0; tag < tags.size(); ++tag) tags[tag] = TagName(model.names(), tag);
    const SavedModel::Description facts = model.Describe();
    const auto width =
        std::ranges::find(facts, "emb_dim", &SavedModel::Description::value_type::first);
    if (width == facts.end()) Fail<InputError>("{} is not a model of text", folder.native());
    OutputJson({{"tags", tags},
                {"width", std::get<uint64_t>(width->second)},
                {"threshold", model.calibration().threshold},
                {"calibrated", model.calibration().fitted}});
    Output(folder);
    *opened = tagger.release();
  });
}

void RhFreeTagger(PythonTagger* tagger) { delete tagger; }

// Its outputs are each answer's size, and then the tags and the scores of all.
int RhRank(PythonTagger* tagger, BorrowedTexts texts, uint64_t k, uint64_t probabilities,
           double threshold) {
  return Guarded([&] {
    std::vector<int64_t> sizes;
    std::vector<uint32_t> tags;
    std::vector<float> scores;
    const SavedModel::RankVisitor keep = [&](size_t /*text*/, std::span<const ScoredTag> best) {
      best = Reaching(threshold, best);
      sizes.push_back(std::ssize(best));
      for (const auto [tag, score] : best) {
        tags.push_back(tag);
        scores.push_back(score);
      }
    };
    tagger->ForEachBatch(texts, [&](auto batch) {
      tagger->model().Rank(batch, {k, probabilities != 0, threshold}, keep);
    });
    OutputArray<int64_t>(sizes);
    OutputArray<uint32_t>(tags);
    OutputArray<float>(scores);
  });
}

// Its outputs are each vector's size, and then the values of all.
int RhEmbed(PythonTagger* tagger, BorrowedTexts texts) {
  return Guarded([&] {
    std::vector<int64_t> sizes;
    std::vector<float> values;
    const SavedModel::VectorVisitor keep = [&](size_t /*text*/, std::span<const float> vector) {
      sizes.push_back(std::ssize(vector));
      values.insert(values.end(), vector.begin(), vector.end());
    };
    tagger->ForEachBatch(texts, [&](auto batch) { tagger->model().Embed(batch, keep); });
    OutputArray<int64_t>(sizes);
    OutputArray<float>(values);
  });
}

}  // extern "C"

}  // namespace rowhouse
