#ifndef MODELS_TAGSPACE_TAG_LOSS_H_
#define MODELS_TAGSPACE_TAG_LOSS_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/tagspace/config.h"

namespace rowhouse {

// A batch's mean loss, from the cosines of its texts with their own tags and with some others. It
// knows texts only as vectors, and its cost does not grow with the number of tags.
//
// For each batch: Draw, Begin, then Run for each example. For one thread at a time.
class TagLoss {
 public:
  virtual ~TagLoss() = default;

  // Draws each example's positive from its own tags, and the negatives.
  virtual void Draw(std::span<const Example> batch) = 0;

  // The distinct tags that the batch needs.
  virtual std::span<const Key> keys() const = 0;

  // For a GPU, which does the rest itself: appends the slots in keys() of an example's own tags,
  // the positive first, and then of its negatives in the order tried. Returns how many are its own.
  virtual size_t AppendCandidates(size_t example, std::vector<uint32_t>& slots) const = 0;

  // Takes the embeddings of keys(), and empties the gradient that Run will build for them.
  virtual void Begin(std::span<const float* const> rows, Gradient& gradient) = 0;

  // Adds an example to the score. Returns whether it has a gradient, and only then sets
  // `vector_gradient`.
  virtual bool Run(size_t example, const float* vector, Score& score, float* vector_gradient) = 0;

 protected:
  // The weights must outlive it. There may be none.
  explicit TagLoss(std::span<const float> tag_weights) : tag_weights_(tag_weights) {}

  // For Draw: notes what each example counts for, which is the mean of its tags' weights.
  void Weigh(std::span<const Example> batch);
  float WeightOf(size_t example) const { return weights_[example]; }

 private:
  std::span<const float> tag_weights_;
  std::vector<float> weights_;
};

std::unique_ptr<TagLoss> NewLoss(const TagSpaceConfig& config,
                                 std::span<const float> tag_weights = {});

// A vector, and what InverseLength gives for it.
struct Direction {
  const float* vector;
  float inverse_length;
};

// Adds `factor` times the gradient of cos(a, b) for a.
void AddCosineGradient(float factor, Direction a, Direction b, float cosine, size_t size,
                       float* gradient);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_TAG_LOSS_H_
