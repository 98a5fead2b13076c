// The sparse benchmarks, for any server that holds rows.
#ifndef TOOLS_BENCH_SPARSE_WORKLOAD_H_
#define TOOLS_BENCH_SPARSE_WORKLOAD_H_

#include <sys/types.h>

#include <span>

#include "tools/bench/figures.h"
#include "tools/bench/key_stream.h"

namespace rowhouse {

// What each push adds to each value. A power of two, so that its sums are exact, and small enough
// for them to stay within 16 bits.
inline constexpr float kBenchStep = 0x1p-10F;

struct SparseWork {
  uint32_t dim = 16;
  uint64_t keys = 1'000'000;
  uint32_t batch = 4096;
  Distribution distribution = Distribution::kUniform;
  double seconds = 2;
};

// One table in a server process. Each call returns when the server has answered.
class RowService {
 public:
  virtual ~RowService() = default;

  virtual pid_t server() const = 0;
  // Whether values lose precision, in the table or on the way.
  virtual bool rounds() const = 0;

  virtual void Assign(std::span<const Key> keys, std::span<const float> rows) = 0;
  virtual void Pull(std::span<const Key> keys, std::span<float> rows) = 0;
  // Adds kBenchStep to the rows that were just pulled into `rows`, which it may overwrite.
  virtual void Push(std::span<const Key> keys, std::span<float> rows) = 0;
};

// These fill the empty table, then pull and push batch after batch. They throw if the rows then
// hold anything but the sum of their pushes.
Figures MeasureThroughput(RowService& service, const SparseWork& work);
Figures MeasureLatency(RowService& service, const SparseWork& work);

// Throws unless every value is `expected`, or near it if the server rounds.
void CheckPulled(std::span<const float> values, float expected, bool rounded);

}  // namespace rowhouse

#endif  // TOOLS_BENCH_SPARSE_WORKLOAD_H_
