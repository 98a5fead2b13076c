#include "models/tagspace/tag_loss.h"

#include "models/tagspace/axis_loss.h"
#include "models/tagspace/pooled_loss.h"
#include "models/tagspace/ranking_loss.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

void TagLoss::Weigh(std::span<const Example> batch) {
  weights_.assign(batch.size(), 1);
  for (size_t example = 0; example < batch.size() && !tag_weights_.empty(); ++example) {
    const Ids tags = batch[example].tags;
    if (tags.empty()) continue;
    weights_[example] = 0;
    for (const uint32_t tag : tags)
      weights_[example] += tag_weights_[tag] / static_cast<float>(tags.size());
  }
}

std::unique_ptr<TagLoss> NewLoss(const TagSpaceConfig& config, std::span<const float> tag_weights) {
  if (config.has_axes()) return std::make_unique<AxisLoss>(config, tag_weights);
  const bool benchmark = config.encoder == Encoder::kConv && config.loss == Loss::kHardest;
  if (benchmark) return std::make_unique<RankingLoss>(config, tag_weights);
  return std::make_unique<PooledLoss>(config, tag_weights);
}

void AddCosineGradient(float factor, Direction a, Direction b, float cosine, size_t size,
                       float* gradient) {
  factor *= a.inverse_length;
  Accumulate(factor * b.inverse_length, {b.vector, size}, gradient);
  Accumulate(-factor * cosine * a.inverse_length, {a.vector, size}, gradient);
}

}  // namespace rowhouse
