// The batch mean of max(0, margin - cos(text, own tag) + the largest cos(text, negative)). It knows
// texts only as vectors, and its cost does not grow with the number of tags.
#ifndef MODELS_TAGSPACE_RANKING_LOSS_H_
#define MODELS_TAGSPACE_RANKING_LOSS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/tagspace/config.h"
#include "models/tagspace/id_lists.h"
#include "models/tagspace/row_gradients.h"
#include "ps/base/random.h"
#include "ps/table/key_set.h"

namespace rowhouse {

// For each batch: Draw, Begin, then Run for each example. For one thread at a time.
class RankingLoss {
 public:
  explicit RankingLoss(const TagSpaceConfig& config) : config_(config) {}

  // Draws each example's positive from its own tags, and its negatives, uniformly and with
  // replacement, from the others.
  void Draw(std::span<const Example> batch);

  // The distinct tags that were drawn.
  std::span<const Key> keys() const { return tags_.keys(); }

  // Takes the embeddings of keys(), and empties the gradient that Run will build for them.
  void Begin(std::span<const float* const> rows, Gradient& gradient);

  // Adds an example to the score. Returns whether it has a gradient, and only then sets
  // `vector_gradient`.
  bool Run(size_t example, const float* vector, Score& score, float* vector_gradient);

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
