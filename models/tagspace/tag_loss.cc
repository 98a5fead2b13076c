#include "models/tagspace/tag_loss.h"

#include "models/tagspace/dense_math.h"
#include "models/tagspace/pooled_loss.h"
#include "models/tagspace/ranking_loss.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

std::unique_ptr<TagLoss> NewLoss(const TagSpaceConfig& config) {
  const bool benchmark = config.encoder == Encoder::kConv && config.loss == Loss::kHardest;
  if (benchmark) return std::make_unique<RankingLoss>(config);
  return std::make_unique<PooledLoss>(config);
}

void AddCosineGradient(float factor, Direction a, Direction b, float cosine, size_t size,
                       float* gradient) {
  factor *= a.inverse_length;
  Accumulate(factor * b.inverse_length, {b.vector, size}, gradient);
  Accumulate(-factor * cosine * a.inverse_length, {a.vector, size}, gradient);
}

}  // namespace rowhouse
