#include "ps/table/key_index.h"

#include <span>

#include "ps/base/hash.h"

namespace rowhouse {

void KeyIndex::Insert(Key key, uint64_t hash, RowId row) {
  if (size_ >= uint64_t{bucket_count_} * (kSlots - 1)) Grow();
  Place(key, hash, row);
  ++size_;
}

void KeyIndex::Place(Key key, uint64_t hash, RowId row) {
  uint32_t at = Home(hash);
  for (; buckets()[at].used == kSlots; at = After(at)) ++buckets()[at].passed;
  Bucket& bucket = buckets()[at];
  bucket.keys[bucket.used] = key;
  bucket.rows[bucket.used] = row;
  ++bucket.used;
}

// By a quarter, which keeps the index between 64% and 80% full.
void KeyIndex::Grow() {
  const uint32_t wider = bucket_count_ + bucket_count_ / 4 + 1;
  const Pages old = std::exchange(pages_, Pages(wider * sizeof(Bucket)));
  for (const Bucket& bucket : std::span(old.as<Bucket>(), std::exchange(bucket_count_, wider))) {
    for (unsigned slot = 0; slot < bucket.used; ++slot) {
      Place(bucket.keys[slot], Mix(bucket.keys[slot]), bucket.rows[slot]);
    }
  }
}

}  // namespace rowhouse
