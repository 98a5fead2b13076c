// The benchmark's loss: max(0, margin - cos(text, own tag) + the largest cos(text, negative)),
// where each example draws its own negatives, uniformly and with replacement, from the tags that it
// lacks.
#ifndef MODELS_TAGSPACE_RANKING_LOSS_H_
#define MODELS_TAGSPACE_RANKING_LOSS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/tagspace/config.h"
#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/text/id_lists.h"
#include "ps/base/random.h"
#include "ps/table/key_set.h"

namespace rowhouse {

class RankingLoss final : public TagLoss {
 public:
  RankingLoss(const TagSpaceConfig& config, std::span<const float> tag_weights)
      : TagLoss(tag_weights), config_(config) {}

  void Draw(std::span<const Example> batch) override;
  std::span<const Key> keys() const override { return tags_.keys(); }
  size_t AppendCandidates(size_t example, std::vector<uint32_t>& slots) const override;
  void Begin(std::span<const float* const> rows, Gradient& gradient) override;
  bool Run(size_t example, const float* vector, Score& score, float* vector_gradient) override;

 private:
  void DrawNegatives(uint32_t example, Ids own_tags, Random& random);

  TagSpaceConfig config_;
  KeySet tags_;
  IdLists drawn_;  // for each example the slot of its positive, then of each distinct negative
  std::vector<uint32_t> last_negative_of_;  // by slot, the example that drew it last
  std::vector<uint32_t> sorted_tags_;
  std::span<const float* const> rows_;
  std::vector<float> inverse_lengths_;
  RowGradients gradients_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_RANKING_LOSS_H_
