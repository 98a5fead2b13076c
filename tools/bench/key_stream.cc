#include "tools/bench/key_stream.h"

#include <algorithm>
#include <cmath>

namespace rowhouse {
namespace {

// The size of the first of `strata` strata that are to cover the ranks [first, rows).
uint64_t StratumSize(uint64_t first, uint64_t rows, uint32_t strata, Distribution distribution) {
  const uint64_t equal = (rows - first) / strata;
  if (distribution == Distribution::kUniform || strata == 1) return equal;
  const auto rank = static_cast<double>(first + 1);
  const double growth = std::pow(static_cast<double>(rows + 1) / rank, 1.0 / strata);
  return std::clamp<uint64_t>(std::llround(rank * (growth - 1)), 1, equal);
}

}  // namespace

KeyStream::KeyStream(uint64_t rows, uint32_t batch, Distribution distribution) : keys_(batch) {
  for (uint64_t first = 0; strata_.size() < batch; first += strata_.back().count) {
    strata_.push_back({first, StratumSize(first, rows, batch - strata_.size(), distribution)});
  }
  random_.Shuffle(strata_);
}

std::span<const Key> KeyStream::Next() {
  // A copy, which the compiler need not store after every key.
  Random random = random_;
  std::transform(strata_.begin(), strata_.end(), keys_.begin(), [&](const Stratum& stratum) {
    return KeyOfRank(stratum.first + random.Below(stratum.count));
  });
  random_ = random;
  return keys_;
}

}  // namespace rowhouse
