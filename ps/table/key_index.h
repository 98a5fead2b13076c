// The index of one partition of a sparse table: from a key to the number of its row.
//
// Goals: one cache line for nearly every look-up; every 64-bit key allowed; at most 20 bytes a key.
// Non-goal: safety beside a writer.
//
// It is an open-addressing table of buckets, each one cache line with five keys. A key that finds
// its bucket full goes to the next, and each bucket counts the keys that passed it, so a miss ends
// at the first bucket that nobody passed and erasing needs no tombstones.
#ifndef PS_TABLE_KEY_INDEX_H_
#define PS_TABLE_KEY_INDEX_H_

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ps/base/hash.h"
#include "ps/table/packed_blocks.h"
#include "ps/table/spec.h"

namespace rowhouse {

using RowId = uint32_t;
inline constexpr RowId kNoRow = UINT32_MAX;

class KeyIndex {
 public:
  static constexpr size_t kMostBytesForAKey = 20;
  static constexpr unsigned kSlots = 5;

  struct alignas(64) Bucket {
    // A bit for the used slot that holds the key, if any.
    unsigned Match(Key key) const {
      unsigned found = 0;
#pragma GCC unroll 5
      for (unsigned slot = 0; slot < kSlots; ++slot) found |= unsigned{keys[slot] == key} << slot;
      return found & ((1U << used) - 1);
    }

    // The key's row or kNoRow, without a branch to mispredict.
    RowId Find(Key key) const {
      const unsigned found = Match(key);
      return rows[std::countr_zero(found | 1U << (kSlots - 1))] | (found == 0 ? kNoRow : 0);
    }

    std::array<Key, kSlots> keys;
    std::array<RowId, kSlots> rows;
    uint32_t used : 3;
    uint32_t passed : 29;
  };
  static_assert(sizeof(Bucket) == 64);

  // Where the search for a key starts, from Mix(key). The hash's high bits chose the partition, so
  // its low bits choose here.
  Bucket* Home(uint64_t hash) const {
    return buckets() + (((hash & UINT32_MAX) * bucket_count_) >> 32);
  }

  RowId Find(Key key, const Bucket* home) const {
    const Bucket* bucket = home;
    for (uint32_t left = bucket_count_; left > 0; bucket = After(bucket), --left) {
      if (const RowId row = bucket->Find(key); row != kNoRow || bucket->passed == 0) return row;
    }
    return kNoRow;
  }

  // For one more key. If it throws, nothing has changed.
  void MakeRoom(PackedBlocks& memory);
  // The key must be absent, and there must be room.
  void Insert(Key key, RowId row);
  // The key must be present. Returns its row.
  RowId Erase(Key key);
  // Grows at once as far as inserting up to that many keys would.
  void Reserve(uint32_t keys, PackedBlocks& memory);
  // To the size that inserting its keys would have given it.
  void Shrink(PackedBlocks& memory);

  // Calls visit(key, row), which must not change the index.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    for (const Bucket& bucket : std::span(buckets(), bucket_count_)) {
      for (unsigned slot = 0; slot < bucket.used; ++slot)
        visit(bucket.keys[slot], bucket.rows[slot]);
    }
  }

  // The same for the keys whose ranks have their upper halves in [first, end), in no order.
  template <typename Visitor>
  void ForEachIn(uint64_t first, uint64_t end, const Visitor& visit) const {
    const Bucket* bucket = Home(first);
    const ptrdiff_t homes = Home(end - 1) - bucket + 1;
    for (uint32_t seen = 1; seen <= bucket_count_; ++seen, bucket = After(bucket)) {
      for (unsigned slot = 0; slot < bucket->used; ++slot) {
        if ((RankOf(bucket->keys[slot]) >> 32) - first < end - first)
          visit(bucket->keys[slot], bucket->rows[slot]);
      }
      if (seen >= homes && bucket->passed == 0) return;
    }
  }

  // A key's place in the order of a scan. No two keys share one, and keys of lower rank have
  // earlier homes whatever the number of buckets, so a scan reads each bucket about once.
  static uint64_t RankOf(Key key) { return std::rotl(Mix(key), 32); }
  static Key KeyOfRank(uint64_t rank) { return Unmix(std::rotr(rank, 32)); }

  // Appends up to `most` keys in the order of their ranks, from that rank on. Returns the rank of
  // the next key, if there is one.
  std::optional<uint64_t> Scan(uint64_t from, size_t most, std::vector<Key>& keys) const;

  uint32_t size() const { return size_; }

 private:
  // Until the first key comes, one empty bucket that all indexes share stands in.
  Bucket* buckets() const { return block_ != nullptr ? static_cast<Bucket*>(block_) : &none_; }
  Bucket* After(const Bucket* bucket) const {
    const ptrdiff_t next = bucket - buckets() + 1;
    return buckets() + (next == bucket_count_ ? 0 : next);
  }
  static bool IsFull(uint32_t bucket_count, uint32_t keys) {
    return keys >= uint64_t{bucket_count} * (kSlots - 1);
  }
  // From 80% full to 64%.
  static uint32_t Grown(uint32_t bucket_count) { return bucket_count + bucket_count / 4 + 1; }
  void Rebuild(uint32_t bucket_count, PackedBlocks& memory);

  static Bucket none_;
  void* block_ = nullptr;
  uint32_t bucket_count_ = 0;
  uint32_t size_ = 0;
  // Since the last rebuild.
  uint32_t erased_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_KEY_INDEX_H_
