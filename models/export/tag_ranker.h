#ifndef MODELS_EXPORT_TAG_RANKER_H_
#define MODELS_EXPORT_TAG_RANKER_H_

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/export/bag_encoder.h"
#include "models/export/inference_model.h"
#include "models/family.h"
#include "models/tagspace/conv_encoder.h"
#include "ps/base/floats.h"

namespace rowhouse {

// Ranks all of a model's tags for texts. For one thread at a time; the model must outlive it.
//
// Each method visits the texts in order. One in which the model knows or recognises no word gets an
// empty span. Word ids must be below the model's count.
class TagRanker {
 public:
  // Fewer texts at a time are slower, and more are no faster. The results are the same.
  static constexpr size_t kBatch = ConvEncoder::kMostTexts;

  explicit TagRanker(const InferenceModel& model);

  // Best first, and of equals the lowest id first.
  void Rank(std::span<const Example> texts, const Ranking& ranking,
            const SavedModel::RankVisitor& visit);

  // Every tag's raw score, by id: its cosine with the text or, with axes, that component of the
  // text.
  void ScoreTags(std::span<const Example> texts, const SavedModel::VectorVisitor& visit);

  // The vectors, of length 1.
  void Embed(std::span<const Example> texts, const SavedModel::VectorVisitor& visit);

 private:
  using Visitor =
      std::function<void(size_t text, std::span<float> vector, std::span<const float> scores)>;

  void Visit(std::span<const Example> texts, const Visitor& visit);
  // These set `vectors_`, with one for each text that is `encoded_`.
  void EncodeByConvolution(std::span<const Example> texts);
  void EncodeAsBags(std::span<const Example> texts);
  // Sets `best_`.
  void FindBest(std::span<const float> scores, size_t k);

  const InferenceModel& model_;
  const Calibration calibration_;
  std::optional<BagEncoder> bag_;
  std::optional<ConvEncoder> convolution_;
  std::vector<const float*> word_rows_;
  std::vector<Ids> group_;
  std::vector<bool> encoded_;
  Floats vectors_;
  Floats cosines_;
  Floats probabilities_;
  std::vector<ScoredTag> best_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAG_RANKER_H_
