#include "ps/table/key_index.h"

#include <algorithm>

namespace rowhouse {

KeyIndex::Bucket KeyIndex::none_;

void KeyIndex::MakeRoom(PackedBlocks& memory) {
  if (IsFull(bucket_count_, size_)) {
    Rebuild(Grown(bucket_count_), memory);
  } else if (erased_ > 2 * bucket_count_) {
    // A key that overflowed does not move back when its home bucket gets room, so after many
    // erasures searches grow longer.
    Rebuild(bucket_count_, memory);
  }
}

void KeyIndex::Reserve(uint32_t keys, PackedBlocks& memory) {
  uint32_t bucket_count = bucket_count_;
  while (keys > 0 && IsFull(bucket_count, keys - 1)) bucket_count = Grown(bucket_count);
  if (bucket_count != bucket_count_) Rebuild(bucket_count, memory);
}

void KeyIndex::Shrink(PackedBlocks& memory) {
  uint32_t bucket_count = 0;
  while (IsFull(bucket_count, size_)) bucket_count = Grown(bucket_count);
  if (bucket_count < bucket_count_) Rebuild(bucket_count, memory);
}

void KeyIndex::Insert(Key key, RowId row) {
  Bucket* bucket = Home(Mix(key));
  for (; bucket->used == kSlots; bucket = After(bucket)) ++bucket->passed;
  bucket->keys[bucket->used] = key;
  bucket->rows[bucket->used] = row;
  ++bucket->used;
  ++size_;
}

RowId KeyIndex::Erase(Key key) {
  Bucket* bucket = Home(Mix(key));
  for (; bucket->Match(key) == 0; bucket = After(bucket)) --bucket->passed;
  const int slot = std::countr_zero(bucket->Match(key));
  --bucket->used;
  --size_;
  ++erased_;
  bucket->keys[slot] = bucket->keys[bucket->used];
  return std::exchange(bucket->rows[slot], bucket->rows[bucket->used]);
}

std::optional<uint64_t> KeyIndex::Scan(uint64_t from, size_t most, std::vector<Key>& keys) const {
  // The keys of so many homes are sorted at a time.
  constexpr uint64_t kHomes = 8;
  const auto home_of = [this](uint64_t rank) { return ((rank >> 32) * bucket_count_) >> 32; };
  std::vector<std::pair<uint64_t, Key>> ranked;
  for (uint64_t first = home_of(from); first < bucket_count_; first += kHomes) {
    const uint64_t homes = std::min(kHomes, bucket_count_ - first);
    ranked.clear();
    const Bucket* bucket = buckets() + first;
    for (uint32_t seen = 1;; ++seen, bucket = After(bucket)) {
      for (const Key key : std::span(bucket->keys).first(bucket->used)) {
        const uint64_t rank = RankOf(key);
        if (rank >= from && home_of(rank) - first < homes) ranked.emplace_back(rank, key);
      }
      if (seen == bucket_count_ || (seen >= homes && bucket->passed == 0)) break;
    }
    std::ranges::sort(ranked, {}, &std::pair<uint64_t, Key>::first);
    for (const auto& [rank, key] : ranked) {
      if (most-- == 0) return rank;
      keys.push_back(key);
    }
  }
  return std::nullopt;
}

void KeyIndex::Rebuild(uint32_t bucket_count, PackedBlocks& memory) {
  const auto fill = [&](void* block) {
    KeyIndex fresh;
    fresh.block_ = block;
    fresh.bucket_count_ = bucket_count;
    ForEach([&fresh](Key key, RowId row) { fresh.Insert(key, row); });
  };
  memory.Replace(block_, bucket_count_ * sizeof(Bucket), bucket_count * sizeof(Bucket), fill);
  bucket_count_ = bucket_count;
  erased_ = 0;
}

}  // namespace rowhouse
