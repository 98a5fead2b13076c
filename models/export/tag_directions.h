#ifndef MODELS_EXPORT_TAG_DIRECTIONS_H_
#define MODELS_EXPORT_TAG_DIRECTIONS_H_

#include <cstddef>
#include <span>

#include "ps/base/floats.h"

namespace rowhouse {

// The tags' embeddings, scaled to length 1 and laid out to meet many texts at once.
class TagDirections {
 public:
  TagDirections() = default;
  TagDirections(std::span<const float> embeddings, size_t emb_dim);

  // The number of tags, rounded up.
  size_t stride() const { return stride_; }

  // Sets cosines[i * stride() + tag] for vector i of those that lie one after another.
  void Cosines(std::span<const float> vectors, Floats& cosines) const;

 private:
  size_t emb_dim_ = 0;
  size_t stride_ = 0;
  // [panel][component][tag of the panel]
  Floats panels_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAG_DIRECTIONS_H_
