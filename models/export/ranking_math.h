// The inner loops of ranking, with the instruction set chosen at run time. A text's result does not
// depend on the texts beside it.
#ifndef MODELS_EXPORT_RANKING_MATH_H_
#define MODELS_EXPORT_RANKING_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace rowhouse {

// sum += each of those rows of a matrix, times its weight.
void AddMatrixRows(const float* matrix, std::span<const uint32_t> rows, const float* weights,
                   std::span<float> sum);

// Few enough to stay in the nearest cache while the texts go by, and a whole number of triples of
// vectors.
inline constexpr size_t kPanelTags = 48;

struct PanelProduct {
  // [emb_dim, kPanelTags], each column of length 1.
  const float* panel;
  size_t emb_dim;
  // [texts, emb_dim], and 1 / the length of each.
  const float* vectors;
  std::span<const float> scales;
  // Gets kPanelTags values for each text, `stride` apart.
  float* cosines;
  size_t stride;
};

// Every result is from -1 to 1: it is 0 where weights are so large that a length overflows.
void PanelCosines(const PanelProduct& product);

// The place of the first value from `first` on that reaches the bar, or else the size.
size_t FindAtLeast(std::span<const float> values, size_t first, float bar);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_RANKING_MATH_H_
