// Losses whose negatives are one pool for the whole batch, drawn uniformly without replacement. So
// a batch reads few tags however many there are, and a text meets them all in one small product.
// An example's own tags are no negatives for it.
//
//   hardest  max(0, margin - cos(positive) + the largest cos(negative))
//   warp     that hinge for the first negative found to violate the margin, weighted by the rank
//            that the number of draws suggests; the pool caps the draws
//   softmax  the cross-entropy of the positive among the negatives, on scaled cosines
//
// Under each, the loss of an example without tags is max(0, the largest cos(negative)).
#ifndef MODELS_TAGSPACE_POOLED_LOSS_H_
#define MODELS_TAGSPACE_POOLED_LOSS_H_

#include <vector>

#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/text/id_lists.h"
#include "ps/table/key_set.h"

namespace rowhouse {

// An example is correct if one of its own tags beats the whole pool: with all tags there, P@1.
class PooledLoss final : public TagLoss {
 public:
  // What multiplies the cosines under softmax.
  static constexpr float kSoftmaxScale = 10;

  explicit PooledLoss(const TagSpaceConfig& config, std::span<const float> tag_weights = {})
      : TagLoss(tag_weights), config_(config) {}

  void Draw(std::span<const Example> batch) override;
  std::span<const Key> keys() const override { return tags_.keys(); }
  size_t AppendCandidates(size_t example, std::vector<uint32_t>& slots) const override;
  void Begin(std::span<const float* const> rows, Gradient& gradient) override;
  bool Run(size_t example, const float* vector, Score& score, float* vector_gradient) override;

 private:
  // A tag's cosine with the text, and the loss's derivative by it.
  struct Pull {
    uint32_t slot;
    float cosine;
    float slope;
  };

  // These return the loss, and fill `pulls_` if it has a gradient.
  float Hinge(Pull positive, uint32_t negative, float weight);
  float Repel(uint32_t hardest);
  float Warp(Pull positive, size_t example);
  float Softmax(Pull positive, float hardest);

  TagSpaceConfig config_;
  // The pool, and then the batch's other tags.
  KeySet tags_;
  size_t pool_size_ = 0;
  // For each example the slots of its tags, the positive first; and where its draws start.
  IdLists own_;
  std::vector<uint32_t> first_draws_;

  std::span<const float* const> rows_;
  std::vector<float> inverse_lengths_;
  // [component][slot of the pool], each tag scaled to length 1.
  Floats directions_;
  Floats cosines_;
  std::vector<Pull> pulls_;
  RowGradients gradients_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_POOLED_LOSS_H_
