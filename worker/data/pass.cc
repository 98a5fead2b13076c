#include "worker/data/pass.h"

#include <algorithm>
#include <numeric>

#include "ps/base/hash.h"
#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "ps/table/prefetch.h"
#include "worker/data/divide_up.h"

namespace rowhouse {
namespace {

// Each use of the pass's key has its own stream of random numbers.
enum Stream : uint8_t { kBlockOrder, kRowOrder, kExampleSeeds };

constexpr size_t kPrefetchDistance = 8;
constexpr size_t kLeastPrefetchLines = 3;
constexpr size_t kMostPrefetchLines = 8;
constexpr size_t kCellsInALine = kLineBytes / sizeof(uint32_t);

}  // namespace

Pass::Pass(const RowCache& cache, uint64_t seed, uint64_t pass, size_t window_bytes)
    : cache_(cache), key_(Mix(seed, pass)), block_order_(cache.blocks()) {
  std::iota(block_order_.begin(), block_order_.end(), 0);
  Random(Mix(key_, kBlockOrder)).Shuffle(block_order_);
  if (cache.rows() > 0) DealWindows(window_bytes);
}

void Pass::DealWindows(size_t window_bytes) {
  prefetch_lines_ = std::clamp<size_t>(cache_.cells() / cache_.rows() / kCellsInALine + 2,
                                       kLeastPrefetchLines, kMostPrefetchLines);
  const uint64_t count = DivideUp(cache_.cells() * sizeof(uint32_t), window_bytes);
  const uint64_t even_cells = DivideUp(cache_.cells(), count);
  uint64_t position = 0;
  uint64_t cells = 0;
  uint64_t largest_block = 0;
  uint64_t window_end = 0;
  for (size_t i = 0; i < block_order_.size(); ++i) {
    if (cells >= window_end) {
      windows_.push_back({.block = i, .position = position});
      window_end = (cells / even_cells + 1) * even_cells;
    }
    const RowCache::Block block = cache_.block(block_order_[i]);
    position += block.rows;
    cells += block.cells;
    largest_block = std::max(largest_block, block.cells);
  }
  windows_.push_back({.block = block_order_.size(), .position = position});
  room_ = std::make_unique_for_overwrite<uint32_t[]>(even_cells + largest_block);
}

void Pass::LoadWindowAt(uint64_t position) {
  ThrowIfInterrupted();
  const auto end = std::ranges::upper_bound(windows_, position, {}, &Window::position);
  const Window start = *(end - 1);
  rows_.clear();
  rows_.reserve(end->position - start.position);
  uint32_t* room = room_.get();
  for (size_t i = start.block; i < end->block; ++i) {
    const RowCache::Block block = cache_.block(block_order_[i]);
    const uint32_t* cell = cache_.Fetch(block, room);
    room += block.cells;
    for (uint64_t row = 0; row < block.rows; ++row) {
      rows_.push_back({.cells = cell, .number = block.first_row + row});
      cell += CellsAt(cell);
    }
  }
  first_position_ = start.position;
  Random(Mix(Mix(key_, kRowOrder), first_position_)).Shuffle(rows_);
}

void Pass::PrefetchAfter(size_t row) const {
  if (row + kPrefetchDistance >= rows_.size()) return;
  for (size_t line = 0; line < prefetch_lines_; ++line) {
    PrefetchLine(rows_[row + kPrefetchDistance].cells, line * kLineBytes);
  }
}

void Pass::Read(uint64_t first, size_t count, Batch& batch) {
  batch.Clear();
  const uint64_t seeds = Mix(key_, kExampleSeeds);
  for (uint64_t position = first; position < cache_.rows() && position - first < count;
       ++position) {
    if (!Holds(position)) LoadWindowAt(position);
    const size_t row = position - first_position_;
    PrefetchAfter(row);
    Example example = RowAt(rows_[row].cells);
    example.seed = Mix(seeds, rows_[row].number);
    batch.Add(example);
  }
}

}  // namespace rowhouse
