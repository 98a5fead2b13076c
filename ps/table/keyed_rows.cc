#include "ps/table/keyed_rows.h"

#include <array>
#include <cstring>

#include "ps/table/partition.h"
#include "ps/table/prefetch.h"

namespace rowhouse {

constexpr size_t kRun = 1024;

KeyedRows::KeyedRows(size_t floats, bool stamped)
    : stamped_(stamped), partitions_(kPartitions), index_memory_(kPartitions), pool_(floats) {}

void KeyedRows::Find(std::span<const Key> keys, RowId* rows) const {
  for (size_t first = 0; first < keys.size(); first += kRun) {
    FindRun(keys.subspan(first, std::min(kRun, keys.size() - first)), rows + first);
  }
}

// First the home bucket of every key, then the few keys that overflowed theirs: so that neither a
// branch nor a bucket that is still on its way from memory holds up the rest.
void KeyedRows::FindRun(std::span<const Key> keys, RowId* rows) const {
  struct Probe {
    const KeyIndex* index;
    uint32_t at;
    uint32_t key;
  };
  std::array<Probe, kRun> probes;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    const uint64_t hash = Mix(keys[i]);
    const KeyIndex& index = partitions_[PartitionOfHash(hash)];
    probes[i] = {&index, index.Home(hash), i};
    if (i < kPrefetchAhead) index.Prefetch(probes[i].at);
  }
  size_t overflowed = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Probe& ahead = probes[std::min(i + kPrefetchAhead, keys.size() - 1)];
    ahead.index->Prefetch(ahead.at);
    const Probe probe = probes[i];
    const KeyIndex::Look look = probe.index->LookAt(probe.at, keys[i]);
    rows[i] = look.row;
    probes[overflowed] = probe;
    overflowed += look.further ? 1 : 0;
  }
  const std::span<const Probe> rest(probes.data(), overflowed);
  for (const auto& [index, at, key] : rest) index->Prefetch(index->After(at));
  for (const auto& [index, at, key] : rest) rows[key] = index->Find(keys[key], index->After(at));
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
  partitions_[PartitionOf(key)].Insert(key, row, index_memory_);
  return row;
}

void KeyedRows::Erase(Key key) { free_.push_back(partitions_[PartitionOf(key)].Erase(key)); }

}  // namespace rowhouse
