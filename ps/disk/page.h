// The unit in which the tier reads: some records of one size, in the order of a scan.
//
// Each page is one block of a RocksDB table file, and holds one entry. Its records lie at fixed
// places, so they can be read with neither RocksDB's index nor a copy. docs/snapshot-format.md has
// the layout.
#ifndef PS_DISK_PAGE_H_
#define PS_DISK_PAGE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "ps/table/key_index.h"
#include "ps/table/partition.h"

namespace rowhouse {

// A key's place in the order of a scan: its partition, and then its rank.
using Position = __uint128_t;

inline Position PositionAt(uint32_t partition, uint64_t rank = 0) {
  return Position{partition} << 64 | rank;
}
inline Position PositionOf(Key key) { return PositionAt(PartitionOf(key), KeyIndex::RankOf(key)); }
inline uint32_t PartitionAt(Position position) { return position >> 64; }

// A page's memory is the caller's, and is aligned to 8.
class PageLayout {
 public:
  static constexpr size_t kAlignment = 4096;

  // The smallest page that its records nearly fill.
  explicit PageLayout(size_t record_bytes) : record_bytes_(record_bytes) {
    const size_t slot_bytes = sizeof(Key) + record_bytes + 1;
    do {
      bytes_ += kAlignment;
      capacity_ = (bytes_ - kKeysAt - kTrailerBytes) / slot_bytes;
    } while (capacity_ * slot_bytes < bytes_ / 8 * 7);
  }

  size_t bytes() const { return bytes_; }
  size_t record_bytes() const { return record_bytes_; }
  size_t capacity() const { return capacity_; }

  std::span<const Key> Keys(const char* page) const {
    return {reinterpret_cast<const Key*>(page + kKeysAt), FromBytes<uint64_t>(page + kCountAt)};
  }
  // Null for an erasure.
  const float* Record(const char* page, size_t i) const {
    return page[ErasedAt(i)] != 0 ? nullptr : reinterpret_cast<const float*>(page + RecordAt(i));
  }

  // To a page that started as zeros, and has room.
  void Append(char* page, Key key, const float* record) const {
    const size_t i = Keys(page).size();
    Store(page + kCountAt, i + 1);
    Store(page + kKeysAt + i * sizeof key, key);
    if (record != nullptr) std::memcpy(page + RecordAt(i), record, record_bytes_);
    page[ErasedAt(i)] = record == nullptr ? 1 : 0;
  }

  // The checksum also covers the file's id and the page's number. Returns the value of the entry:
  // the page, less what RocksDB puts around that.
  std::string_view Seal(char* page, uint64_t file, uint64_t number) const {
    Store(page + kChecksumAt, Checksum(page, file, number));
    // Two lengths of one byte, the value's length as a varint, and a key of 16 bytes.
    size_t start = 19;
    for (size_t length = bytes_ - kChecksumAt; length >= 128; length /= 128) ++start;
    return {page + start, bytes_ - start - kTrailerBytes};
  }
  bool IsWhole(const char* page, uint64_t file, uint64_t number) const {
    return FromBytes<uint64_t>(page + kChecksumAt) == Checksum(page, file, number) &&
           Keys(page).size() <= capacity_;
  }

 private:
  static constexpr size_t kChecksumAt = 24;
  static constexpr size_t kCountAt = 32;
  static constexpr size_t kKeysAt = 40;
  static constexpr size_t kTrailerBytes = 16;

  static void Store(char* place, uint64_t number) { std::memcpy(place, &number, sizeof number); }
  size_t RecordAt(size_t i) const { return kKeysAt + capacity_ * sizeof(Key) + i * record_bytes_; }
  size_t ErasedAt(size_t i) const { return RecordAt(capacity_) + i; }
  uint64_t Checksum(const char* page, uint64_t file, uint64_t number) const {
    return Mix(Mix(file, number), HashBytes({page + kCountAt, bytes_ - kCountAt - kTrailerBytes}));
  }

  size_t record_bytes_;
  size_t bytes_ = 0;
  size_t capacity_ = 0;
};

}  // namespace rowhouse

#endif  // PS_DISK_PAGE_H_
