// Input converted once, so that passes need not parse it again.
#ifndef WORKER_DATA_ROW_CACHE_H_
#define WORKER_DATA_ROW_CACHE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "models/batch.h"
#include "models/packed_row.h"
#include "ps/base/temporary_file.h"

namespace rowhouse {

struct RowCacheLimits {
  // More data than this go to a file.
  size_t memory_bytes = 32 << 20;
  // A block ends with the row that brings it to this size.
  size_t block_bytes = 8 << 10;
  // At this many blocks, an even number, neighbours merge and `block_bytes` doubles.
  size_t most_blocks = 1 << 20;
};

// Packed rows, in bounded memory: large data go to an unlinked file in TMPDIR. Throws Error if that
// file fails. The const methods are safe to call from several threads.
class RowCache {
 public:
  // Consecutive whole rows: the unit in which they are read back.
  struct Block {
    uint64_t first_row = 0;
    uint64_t rows = 0;
    // In cells, the 32-bit values in which rows are stored.
    uint64_t offset = 0;
    uint64_t cells = 0;
  };

  RowCache() : RowCache(RowCacheLimits()) {}
  explicit RowCache(const RowCacheLimits& limits) : limits_(limits) {}

  void Add(const Example& row);

  uint64_t rows() const { return rows_; }

  // A hash of the rows and their order.
  uint64_t fingerprint() const { return fingerprint_; }

  // Visits the rows in the order in which they were added. Their seeds are 0.
  void Scan(const ExampleVisitor& visit) const { Sample(UINT64_MAX, visit); }

  // Visits about so many of the rows, in whole blocks from all over, and reads no others.
  void Sample(uint64_t rows, const ExampleVisitor& visit) const;

  uint64_t cells() const { return cells_in_file_ + tail_.size(); }
  size_t blocks() const { return starts_.size(); }
  Block block(size_t index) const;

  // The block's first cell: in the cache's own memory, or else in `room`, which must fit the block.
  const uint32_t* Fetch(const Block& block, uint32_t* room) const;

 private:
  struct Start {
    uint64_t row;
    uint64_t offset;
  };

  bool BlockIsFull() const;
  void StartBlock();
  void MakeRoom(size_t cells);

  RowCacheLimits limits_;
  std::vector<Start> starts_;
  TemporaryFile file_;
  uint64_t cells_in_file_ = 0;
  // The cells after those in the file.
  std::vector<uint32_t> tail_;
  uint64_t rows_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_ROW_CACHE_H_
