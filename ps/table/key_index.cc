#include "ps/table/key_index.h"

#include "ps/base/hash.h"

namespace rowhouse {

KeyIndex::Bucket KeyIndex::none_;

void KeyIndex::Insert(Key key, RowId row, PackedBlocks& memory) {
  if (IsFull(bucket_count_, size_)) {
    Rebuild(Grown(bucket_count_), memory);
  } else if (erased_ > 2 * bucket_count_) {
    // Keys stay away from home when room opens there, so searches grow longer.
    Rebuild(bucket_count_, memory);
  }
  Place(key, row);
}

void KeyIndex::Reserve(uint32_t keys, PackedBlocks& memory) {
  uint32_t bucket_count = bucket_count_;
  while (keys > 0 && IsFull(bucket_count, keys - 1)) bucket_count = Grown(bucket_count);
  if (bucket_count != bucket_count_) Rebuild(bucket_count, memory);
}

void KeyIndex::Place(Key key, RowId row) {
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

void KeyIndex::Rebuild(uint32_t bucket_count, PackedBlocks& memory) {
  const auto fill = [&](void* block) {
    KeyIndex fresh;
    fresh.block_ = block;
    fresh.bucket_count_ = bucket_count;
    ForEach([&fresh](Key key, RowId row) { fresh.Place(key, row); });
  };
  memory.Replace(block_, bucket_count_ * sizeof(Bucket), bucket_count * sizeof(Bucket), fill);
  bucket_count_ = bucket_count;
  erased_ = 0;
}

}  // namespace rowhouse
