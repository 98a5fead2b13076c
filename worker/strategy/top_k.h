#ifndef WORKER_STRATEGY_TOP_K_H_
#define WORKER_STRATEGY_TOP_K_H_

#include <cstdint>
#include <span>
#include <vector>

namespace rowhouse {

// Finds the values of the greatest magnitude in several arrays together. A sample gives a bound
// that a few more than enough pass, so that only those need sorting; the result is exact all the
// same.
class TopK {
 public:
  // For each array, the ascending indices of its share of the k largest. Of equal values the first
  // win, and zeros never do. Valid until the next call.
  const std::vector<std::vector<uint32_t>>& Choose(std::span<const std::span<float>> arrays,
                                                   uint64_t k);

 private:
  // The rank-th largest of `magnitudes_`, from 1.
  float Largest(uint64_t rank);
  float EstimateBound(std::span<const std::span<float>> arrays, uint64_t k);
  // Sets the indices and magnitudes of what passes.
  void Gather(std::span<const std::span<float>> arrays, float bound);

  std::vector<std::vector<uint32_t>> indices_;
  std::vector<float> magnitudes_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_TOP_K_H_
