// Reproducible random numbers. Seed a generator from a position, as in Random(Mix(seed, row)), and
// its values do not depend on who draws them or when. Never use it for secrets.
#ifndef PS_BASE_RANDOM_H_
#define PS_BASE_RANDOM_H_

#include <cstdint>
#include <utility>

#include "ps/base/hash.h"

namespace rowhouse {

// SplitMix64. Unlike <random>'s distributions, it gives the same values with every library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() { return Mix(state_ += kGoldenGamma); }

  // Uniform in [0, bound).
  uint64_t Below(uint64_t bound) { return Scale(Next(), bound); }

  // Uniform in [0, 1).
  float Unit() { return static_cast<float>(Next() >> 40) * 0x1p-24F; }

  // Uniform in [-bound, bound).
  float Around(float bound) { return (2 * Unit() - 1) * bound; }

  template <typename Items>
  void Shuffle(Items& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  uint64_t state_;
};

// Different in every call and every process: for telling processes apart, not for results.
uint64_t UniqueNumber();

}  // namespace rowhouse

#endif  // PS_BASE_RANDOM_H_
