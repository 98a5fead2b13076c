#ifndef MODELS_EXPORT_TAG_RANKER_H_
#define MODELS_EXPORT_TAG_RANKER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "models/export/inference_model.h"
#include "models/tagspace/conv_encoder.h"
#include "models/tagspace/id_lists.h"
#include "ps/base/floats.h"

namespace rowhouse {

struct ScoredTag {
  uint32_t tag = 0;
  float cosine = 0;
};

// Ranks all of a model's tags for texts. For one thread at a time; the model must outlive it.
class TagRanker {
 public:
  // Fewer texts at a time are slower, and more are no faster. The results are the same.
  static constexpr size_t kBatch = ConvEncoder::kMostTexts;

  using Visitor = std::function<void(size_t text, std::span<const ScoredTag> best)>;

  explicit TagRanker(const InferenceModel& model);

  // Visits each text in order, with up to `k` tags: best first, and of equals the lowest id first.
  // A text without words gets none. Word ids must be below the model's count.
  void Rank(const IdLists& texts, size_t k, const Visitor& visit);

 private:
  std::span<const ScoredTag> Best(const float* vector, size_t k);

  const InferenceModel& model_;
  ConvEncoder encoder_;
  std::vector<const float*> word_rows_;
  // [component][tag], each tag scaled to length 1.
  Floats tag_directions_;
  std::vector<Ids> group_;
  Floats cosines_;
  std::vector<ScoredTag> scored_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAG_RANKER_H_
