// Batches of distinct random keys, at a few nanoseconds a key and in memory for one batch.
//
// The table's rows are ranked, and the ranks are cut into as many strata as a batch has keys. A
// batch takes a random row from each stratum, so its keys differ without a check, and every row has
// its chance. Equal strata give uniform keys. Strata that grow with the rank give Zipf's law: a
// row's chance falls as 1 / rank, and the commonest rows are in every batch.
#ifndef TOOLS_BENCH_KEY_STREAM_H_
#define TOOLS_BENCH_KEY_STREAM_H_

#include <span>
#include <vector>

#include "ps/base/random.h"
#include "ps/table/spec.h"

namespace rowhouse {

enum class Distribution : uint8_t { kUniform, kZipf };

// Spread over all 64 bits.
constexpr Key KeyOfRank(uint64_t rank) { return Mix(rank); }

class KeyStream {
 public:
  // 0 < batch <= rows.
  KeyStream(uint64_t rows, uint32_t batch, Distribution distribution);

  // Valid until the next call. A key that comes again comes in the same place.
  std::span<const Key> Next();

 private:
  struct Stratum {
    uint64_t first = 0;
    uint64_t count = 0;
  };

  Random random_{1};
  // Shuffled, so that a batch does not sweep the server's memory in order.
  std::vector<Stratum> strata_;
  std::vector<Key> keys_;
};

}  // namespace rowhouse

#endif  // TOOLS_BENCH_KEY_STREAM_H_
