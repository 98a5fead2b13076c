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
    uint32_t home;
  };
  std::array<Probe, kRun> probes;
  const auto aim = [&](size_t i) {
    const uint64_t hash = Mix(keys[i]);
    const KeyIndex& index = partitions_[PartitionOfHash(hash)];
    probes[i] = {&index, index.Home(hash)};
    index.Prefetch(probes[i].home);
  };
  for (size_t i = 0; i < std::min(kLinesInFlight, keys.size()); ++i) aim(i);

  constexpr size_t kBits = 64;
  std::array<uint64_t, kRun / kBits> overflowed{};
  for (size_t first = 0; first < keys.size(); first += kBits) {
    uint64_t bits = 0;
    for (size_t i = first; i < std::min(first + kBits, keys.size()); ++i) {
      if (i + kLinesInFlight < keys.size()) aim(i + kLinesInFlight);
      const KeyIndex::Look look = probes[i].index->LookAt(probes[i].home, keys[i]);
      rows[i] = look.row;
      bits |= uint64_t{look.further} << (i - first);
    }
    overflowed[first / kBits] = bits;
    for (; bits != 0; bits &= bits - 1) {
      const auto [index, home] = probes[first + std::countr_zero(bits)];
      index->Prefetch(index->After(home));
      index->Prefetch(index->After(index->After(home)));
    }
  }
  for (size_t first = 0; first < keys.size(); first += kBits) {
    for (uint64_t bits = overflowed[first / kBits]; bits != 0; bits &= bits - 1) {
      const size_t i = first + std::countr_zero(bits);
      rows[i] = probes[i].index->Find(keys[i], probes[i].index->After(probes[i].home));
    }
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
  partitions_[PartitionOf(key)].Insert(key, row, index_memory_);
  return row;
}

void KeyedRows::Erase(Key key) { free_.push_back(partitions_[PartitionOf(key)].Erase(key)); }

}  // namespace rowhouse
