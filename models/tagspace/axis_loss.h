// Losses that fix each tag on an axis, so that a text's vector plus a bias is its score s for every
// tag. They see its length, and need no negatives drawn.
//
//   squared_hinge  the sum of max(0, 2 - s)^2 / 2 over own tags, and max(0, s)^2 / 2 over others
//   logistic       the sum of the cross-entropies of sigmoid(s - ln(tags - 1)) with 1 or 0
//   multinomial    the cross-entropy of softmax(s) with the own tags, or with all if it has none
//
// The first two are one against all. Under their offsets, weights of zero mean "not this tag".

#ifndef MODELS_TAGSPACE_AXIS_LOSS_H_
#define MODELS_TAGSPACE_AXIS_LOSS_H_

#include <span>
#include <vector>

#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/text/id_lists.h"

namespace rowhouse {

// An example is correct if its best tag is one of its own or, without tags, if none scores above 1.
class AxisLoss final : public TagLoss {
 public:
  AxisLoss(const TagSpaceConfig& config, std::span<const float> tag_weights)
      : TagLoss(tag_weights), config_(config) {}

  void Draw(std::span<const Example> batch) override;
  // The key of the bias, the table's only row.
  std::span<const Key> keys() const override { return {&kBiasKey, 1}; }
  size_t AppendCandidates(size_t example, std::vector<uint32_t>& slots) const override;
  void Begin(std::span<const float* const> rows, Gradient& gradient) override;
  bool Run(size_t example, const float* vector, Score& score, float* vector_gradient) override;

 private:
  static constexpr Key kBiasKey = 0;

  // These turn the scores into the loss's derivatives by them, and return the loss.
  float SquaredHinge(Ids own, std::span<float> scores);
  static float Logistic(Ids own, std::span<float> scores);
  static float Multinomial(Ids own, std::span<float> scores);

  TagSpaceConfig config_;
  std::span<const Example> batch_;
  const float* bias_ = nullptr;
  std::vector<float> own_scores_;
  RowGradients gradients_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_AXIS_LOSS_H_
