#ifndef MODELS_EXPORT_TAG_RANKER_H_
#define MODELS_EXPORT_TAG_RANKER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/export/inference_model.h"
#include "models/family.h"
#include "models/tagspace/conv_encoder.h"
#include "models/tagspace/id_lists.h"
#include "ps/base/floats.h"

namespace rowhouse {

// Ranks all of a model's tags for texts. For one thread at a time; the model must outlive it.
class TagRanker {
 public:
  // Fewer texts at a time are slower, and more are no faster. The results are the same.
  static constexpr size_t kBatch = ConvEncoder::kMostTexts;

  using Visitor = std::function<void(size_t text, std::span<const ScoredTag> best)>;

  // Of a text with every tag, by id: each from -1 to 1. A text without words has none.
  using CosineVisitor = std::function<void(size_t text, std::span<const float> cosines)>;

  explicit TagRanker(const InferenceModel& model);

  // Visits each text in order, with up to `k` tags: best first, and of equals the lowest id first.
  // A text without words gets none. Word ids must be below the model's count.
  void Rank(const IdLists& texts, size_t k, const Visitor& visit);

  // The same, for a caller that needs all cosines but not their order.
  void Score(const IdLists& texts, const CosineVisitor& visit);

 private:
  // These turn `group_` into `vectors_`.
  void EncodeByConvolution();
  void EncodeAsBags();

  std::span<const ScoredTag> Best(std::span<const float> cosines, size_t k);

  const InferenceModel& model_;
  std::optional<ConvEncoder> convolution_;
  std::vector<const float*> word_rows_;
  // Of the bag in hand.
  std::vector<Key> ngrams_;
  std::vector<uint32_t> ngram_rows_;
  std::vector<Ids> group_;
  Floats vectors_;
  Floats cosines_;
  std::vector<ScoredTag> best_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAG_RANKER_H_
