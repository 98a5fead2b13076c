#include "ps/table/keyed_rows.h"

#include <array>
#include <cstring>

#include "ps/table/partition.h"
#include "ps/table/prefetch.h"

namespace rowhouse {

KeyedRows::KeyedRows(size_t floats, bool stamped)
    : stamped_(stamped), partitions_(kPartitions), pool_(floats) {}

void KeyedRows::Find(std::span<const Key> keys, RowId* rows) const {
  struct Probe {
    const KeyIndex* index;
    uint32_t home;
  };
  std::array<Probe, std::bit_ceil(kPrefetchAhead + 1)> ring;
  for (size_t i = 0; i < keys.size() + kPrefetchAhead; ++i) {
    if (i < keys.size()) {
      const uint64_t hash = Mix(keys[i]);
      const KeyIndex& index = partitions_[PartitionOfHash(hash)];
      const uint32_t home = index.Home(hash);
      index.Prefetch(home);
      ring[i % ring.size()] = {&index, home};
    }
    if (i < kPrefetchAhead) continue;
    const size_t due = i - kPrefetchAhead;
    const auto [index, home] = ring[due % ring.size()];
    rows[due] = index->Find(keys[due], home);
  }
}

RowId KeyedRows::Find(Key key) const {
  const KeyIndex& index = partitions_[PartitionOf(key)];
  return index.Find(key, index.Home(Mix(key)));
}

RowId KeyedRows::Add(Key key) {
  RowId row = kNoRow;
  if (free_.empty()) {
    row = pool_.Add();
    if (stamped_) stamps_.Add();
  } else {
    row = free_.back();
    free_.pop_back();
    std::memset(pool_[row], 0, pool_.row_bytes());
  }
  KeyIndex& index = partitions_[PartitionOf(key)];
  index_bytes_ -= index.bytes();
  index.Insert(key, row);
  index_bytes_ += index.bytes();
  return row;
}

void KeyedRows::Erase(Key key) { free_.push_back(partitions_[PartitionOf(key)].Erase(key)); }

}  // namespace rowhouse
