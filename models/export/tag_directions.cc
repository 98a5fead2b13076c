#include "models/export/tag_directions.h"

#include <vector>

#include "models/export/ranking_math.h"
#include "models/tagspace/dense_math.h"

namespace rowhouse {

TagDirections::TagDirections(std::span<const float> embeddings, size_t emb_dim)
    : emb_dim_(emb_dim) {
  const size_t tags = embeddings.size() / emb_dim;
  stride_ = (tags + kPanelTags - 1) / kPanelTags * kPanelTags;
  panels_.assign(stride_ * emb_dim, 0);
  for (size_t tag = 0; tag < tags; ++tag) {
    const float* const row = &embeddings[tag * emb_dim];
    const float scale = InverseLength(row, emb_dim);
    const size_t place = tag % kPanelTags;
    float* const column = &panels_[(tag - place) * emb_dim + place];
    for (size_t i = 0; i < emb_dim; ++i) column[i * kPanelTags] = scale * row[i];
  }
}

void TagDirections::Cosines(std::span<const float> vectors, Floats& cosines) const {
  std::vector<float> scales(vectors.size() / emb_dim_);
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = InverseLength(&vectors[i * emb_dim_], emb_dim_);
  }
  cosines.resize(scales.size() * stride_);
  if (scales.empty()) return;
  for (size_t first = 0; first < stride_; first += kPanelTags) {
    PanelCosines({.panel = &panels_[first * emb_dim_],
                  .emb_dim = emb_dim_,
                  .vectors = vectors.data(),
                  .scales = scales,
                  .cosines = &cosines[first],
                  .stride = stride_});
  }
}

}  // namespace rowhouse
