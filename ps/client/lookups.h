// Public. What a client can ask of a sparse table besides single rows: pooled rows, and the best
// rows. These are plain values that borrow the caller's arrays. Name their fields, as later
// releases may add some.
#ifndef PS_CLIENT_LOOKUPS_H_
#define PS_CLIENT_LOOKUPS_H_

#include <cstdint>
#include <span>

#include "ps/table/spec.h"

namespace rowhouse {

enum class Pooling : uint8_t {
  kSum,
  kMean,  // the sum, divided by the number of keys in the bag
};

// Keys in bags, as PyTorch's EmbeddingBag takes them.
struct Bags {
  std::span<const Key> keys{};
  // Where each bag starts in `keys`: from 0, and never descending. If empty, each key is a bag.
  std::span<const uint64_t> offsets{};
  // Unless it is empty, a factor for each key.
  std::span<const float> weights{};
  Pooling pooling = Pooling::kSum;
};

enum class Metric : uint8_t {
  kDot,
  kCosine,  // 0 where either vector is zero
};

struct TopKQuery {
  // A row of the table's width for each query.
  std::span<const float> vectors{};
  uint64_t k = 10;
  Metric metric = Metric::kDot;
  // Keys to leave out: of every query's answer or, with offsets as those of Bags, of each one's
  // own.
  std::span<const Key> exclude{};
  std::span<const uint64_t> exclude_offsets{};
};

struct ScoredKey {
  Key key = 0;
  float score = 0;

  bool operator==(const ScoredKey&) const = default;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_LOOKUPS_H_
