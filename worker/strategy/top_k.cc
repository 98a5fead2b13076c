#include "worker/strategy/top_k.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "worker/strategy/step_math.h"

namespace rowhouse {
namespace {

constexpr float kAnyButZero = std::numeric_limits<float>::denorm_min();

}  // namespace

float TopK::Largest(uint64_t rank) {
  const auto nth = magnitudes_.begin() + static_cast<ptrdiff_t>(rank - 1);
  std::ranges::nth_element(magnitudes_, nth, std::greater());
  return *nth;
}

float TopK::EstimateBound(std::span<const std::span<float>> arrays, uint64_t k) {
  // About this many of the k are sampled. The stride is odd, to meet all columns of a table.
  constexpr uint64_t kSampled = 32;
  const uint64_t stride = k / kSampled | 1;
  magnitudes_.clear();
  uint64_t place = 0;
  for (const std::span<const float> array : arrays) {
    for (; place < array.size(); place += stride) magnitudes_.push_back(std::abs(array[place]));
    place -= array.size();
  }
  // Three deviations more than are due.
  const double due = static_cast<double>(k) / static_cast<double>(stride);
  const auto rank = static_cast<uint64_t>(due + 3 * std::sqrt(due)) + 1;
  return rank > magnitudes_.size() ? 0 : Largest(rank);
}

void TopK::Gather(std::span<const std::span<float>> arrays, float bound) {
  indices_.resize(arrays.size());
  magnitudes_.clear();
  for (size_t a = 0; a < arrays.size(); ++a) {
    indices_[a].clear();
    FindLarge(arrays[a], std::max(bound, kAnyButZero), indices_[a]);
    for (const uint32_t place : indices_[a]) magnitudes_.push_back(std::abs(arrays[a][place]));
  }
}

const std::vector<std::vector<uint32_t>>& TopK::Choose(std::span<const std::span<float>> arrays,
                                                       uint64_t k) {
  float bound = EstimateBound(arrays, k);
  Gather(arrays, bound);
  for (const float factor : {0.5F, 0.25F, 0.0F}) {
    if (magnitudes_.size() < k && bound > 0) Gather(arrays, bound *= factor);
  }
  if (magnitudes_.size() <= k) return indices_;

  const float least = Largest(k);
  auto ties = std::ranges::count(std::span(magnitudes_).first(k), least);
  for (size_t a = 0; a < arrays.size(); ++a) {
    size_t kept = 0;
    for (const uint32_t place : indices_[a]) {
      const float magnitude = std::abs(arrays[a][place]);
      if (magnitude > least || (magnitude == least && ties-- > 0)) indices_[a][kept++] = place;
    }
    indices_[a].resize(kept);
  }
  return indices_;
}

}  // namespace rowhouse
