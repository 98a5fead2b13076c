#include "worker/data/row_cache.h"

#include <algorithm>
#include <utility>

#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr size_t kCellBytes = sizeof(uint32_t);
// Once there is a file, rows go to it in pieces of this size.
constexpr size_t kWriteBytes = 256 << 10;

}  // namespace

void RowCache::Add(const Example& row) {
  if (starts_.empty() || BlockIsFull()) StartBlock();
  const size_t size = CellsOf(row);
  if (tail_.size() + size > tail_.capacity()) MakeRoom(size);
  PackRow(row, tail_);
  // Snapshots hold fingerprints, which are of rows without the kind of their features, and without
  // unknown words, since id files drop those.
  const std::span packed = std::span(tail_).last(size);
  const size_t hashed = size - CellsForText(row.unknown_words.size());
  const uint32_t head = std::exchange(packed[0], row.tags.size());
  const uint32_t features = std::exchange(packed[1], hashed - 2 - row.tags.size());
  fingerprint_ = Mix(fingerprint_, HashBytes(AsBytes(packed.first(hashed))));
  packed[0] = head;
  packed[1] = features;
  ++rows_;
}

bool RowCache::BlockIsFull() const {
  return (cells() - starts_.back().offset) * kCellBytes >= limits_.block_bytes;
}

void RowCache::StartBlock() {
  if (starts_.size() >= limits_.most_blocks) {
    for (size_t i = 0; i < starts_.size() / 2; ++i) starts_[i] = starts_[2 * i];
    starts_.resize(starts_.size() / 2);
    limits_.block_bytes *= 2;
  }
  starts_.push_back({.row = rows_, .offset = cells()});
}

void RowCache::MakeRoom(size_t cells) {
  if (tail_.empty()) {
    // Pages take memory only once they are written, and the rows never move.
    tail_.reserve(std::max(cells, limits_.memory_bytes / kCellBytes));
    return;
  }
  file_.Append(AsBytes(tail_));
  cells_in_file_ += tail_.size();
  tail_ = std::vector<uint32_t>();
  tail_.reserve(std::max(cells, std::min(limits_.memory_bytes, kWriteBytes) / kCellBytes));
}

RowCache::Block RowCache::block(size_t index) const {
  const Start start = starts_[index];
  const Start end = index + 1 < starts_.size() ? starts_[index + 1] : Start{rows_, cells()};
  return {.first_row = start.row,
          .rows = end.row - start.row,
          .offset = start.offset,
          .cells = end.offset - start.offset};
}

const uint32_t* RowCache::Fetch(const Block& block, uint32_t* room) const {
  if (block.offset >= cells_in_file_) return &tail_[block.offset - cells_in_file_];
  const size_t from_file = std::min(block.cells, cells_in_file_ - block.offset);
  file_.Read(block.offset * kCellBytes, std::as_writable_bytes(std::span(room, from_file)));
  std::copy_n(tail_.data(), block.cells - from_file, room + from_file);
  return room;
}

void RowCache::Sample(uint64_t rows, const ExampleVisitor& visit) const {
  std::vector<uint32_t> room;
  for (size_t index = 0; index < blocks(); ++index) {
    if (Scale(Mix(index), rows_) >= rows) continue;
    ThrowIfInterrupted();
    const Block next = block(index);
    room.resize(std::max(room.size(), next.cells));
    const uint32_t* cell = Fetch(next, room.data());
    for (uint64_t row = 0; row < next.rows; ++row) {
      visit(RowAt(cell));
      cell += CellsAt(cell);
    }
  }
}

}  // namespace rowhouse
