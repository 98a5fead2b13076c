#include "worker/data/row_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "ps/base/bytes.h"
#include "ps/base/disk.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr size_t kCellBytes = sizeof(uint32_t);
// Once there is a file, rows go to it in pieces of this size.
constexpr size_t kWriteBytes = 256 << 10;

[[noreturn]] void FailTo(std::string_view verb) {
  const std::string cause = LastSystemError();
  Fail("{}: cannot {} a temporary file of rows: {}; set TMPDIR to a folder with room for the data",
       TemporaryRoot().string(), verb, cause);
}

Descriptor CreateUnlinkedFile() {
  std::string name = TemporaryRoot() / "rowhouse-rows-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (!file.valid()) FailTo("create");
  unlink(name.c_str());
  return file;
}

void WriteAll(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) FailTo("write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void ReadAll(const Descriptor& file, uint64_t offset, std::span<std::byte> bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        pread(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (got == 0 || (got < 0 && errno != EINTR)) FailTo("read");
    if (got > 0) done += got;
  }
}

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
  if (!file_.valid()) file_ = CreateUnlinkedFile();
  WriteAll(file_, AsBytes(tail_));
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
  ReadAll(file_, block.offset * kCellBytes, std::as_writable_bytes(std::span(room, from_file)));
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
