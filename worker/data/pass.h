// The order in which a pass meets the rows: a function of the data, the seed and the pass's number,
// so that a position means the same row to every trainer, and again after a restart.
//
// The cache's blocks are permuted over the whole data and dealt into windows of even size; then the
// rows of each window are permuted. Only one window is in memory, yet each is a sample of the
// whole.
#ifndef WORKER_DATA_PASS_H_
#define WORKER_DATA_PASS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "models/batch.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// For one thread at a time. The cache must outlive it, unchanged.
class Pass {
 public:
  static constexpr size_t kWindowBytes = 32 << 20;

  Pass(const RowCache& cache, uint64_t seed, uint64_t pass, size_t window_bytes = kWindowBytes);

  // Replaces the batch's examples by those at positions [first, first + count), or as many of them
  // as there are. Any order is allowed; an ascending one loads each window once.
  void Read(uint64_t first, size_t count, Batch& batch);

  // Whether the position is in the window that is loaded.
  bool Holds(uint64_t position) const { return position - first_position_ < rows_.size(); }

 private:
  // Where a window starts: in `block_order_`, and in the pass.
  struct Window {
    size_t block;
    uint64_t position;
  };
  struct Row {
    const uint32_t* cells;
    uint64_t number;
  };

  void DealWindows(size_t window_bytes);
  void LoadWindowAt(uint64_t position);
  void PrefetchAfter(size_t row) const;

  const RowCache& cache_;
  uint64_t key_;
  // Enough for a row of the mean length.
  size_t prefetch_lines_ = 0;
  std::vector<uint32_t> block_order_;
  // With one more that marks the end.
  std::vector<Window> windows_;

  // The loaded window. `room_` stays untouched, and so takes no memory, if the cache has no file.
  std::unique_ptr<uint32_t[]> room_;
  uint64_t first_position_ = 0;
  std::vector<Row> rows_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_PASS_H_
