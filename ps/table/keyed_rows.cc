#include "ps/table/keyed_rows.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "ps/table/partition.h"
#include "ps/table/prefetch.h"

namespace rowhouse {

constexpr size_t kKeysAtATime = 1024;

KeyedRows::KeyedRows(size_t floats, size_t stamps)
    : stamp_count_(stamps),
      partitions_(kPartitions),
      index_memory_(kPartitions),
      pool_(floats),
      stamps_(std::max<size_t>(stamps, 1)) {}

void KeyedRows::Find(std::span<const Key> keys, RowId* rows) const {
  for (size_t first = 0; first < keys.size(); first += kKeysAtATime) {
    FindRun(keys.subspan(first, std::min(kKeysAtATime, keys.size() - first)), rows + first);
  }
}

// First the home bucket of every key, then the few keys that overflowed theirs: so that neither a
// branch nor a bucket that is still on its way from memory holds up the rest.
void KeyedRows::FindRun(std::span<const Key> keys, RowId* rows) const {
  std::array<const KeyIndex*, kKeysAtATime> indexes;
  std::array<const KeyIndex::Bucket*, kKeysAtATime> homes;
  for (size_t i = 0; i < keys.size(); ++i) {
    const uint64_t hash = Mix(keys[i]);
    indexes[i] = &partitions_[PartitionOfHash(hash)];
    homes[i] = indexes[i]->Home(hash);
  }

  const RowPrefetcher prefetcher(keys.size(), kLineBytes, [&](size_t i) { return homes[i]; });
  std::array<uint16_t, kKeysAtATime> overflowed;
  size_t count = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    prefetcher.Reached(i);
    rows[i] = homes[i]->Find(keys[i]);
    overflowed[count] = i;
    count += static_cast<size_t>(rows[i] == kNoRow) & static_cast<size_t>(homes[i]->passed != 0);
  }

  const RowPrefetcher further(count, 3 * kLineBytes,
                              [&](size_t n) { return homes[overflowed[n]] + 1; });
  for (size_t n = 0; n < count; ++n) {
    further.Reached(n);
    const size_t i = overflowed[n];
    rows[i] = indexes[i]->Find(keys[i], homes[i]);
  }
}

RowId KeyedRows::Find(Key key) const {
  const KeyIndex& index = partitions_[PartitionOf(key)];
  return index.Find(key, index.Home(Mix(key)));
}

RowId KeyedRows::Add(Key key) {
  KeyIndex& index = partitions_[PartitionOf(key)];
  index.MakeRoom(index_memory_);
  RowId row = kNoRow;
  if (free_.empty()) {
    pool_.MakeRoom();
    if (cold_) marks_.resize(pool_.size() + 1);
    if (stamp_count_ > 0) stamps_.Add();
    row = pool_.Add();
  } else {
    row = free_.back();
    free_.pop_back();
    std::memset(pool_[row], 0, pool_.row_bytes());
  }
  index.Insert(key, row);
  journal_.Added(row);
  if (cold_) marks_[row] = kDirty | kFresh;
  return row;
}

void KeyedRows::Erase(Key key) {
  if (erasures_ != nullptr) erasures_->push_back(key);
  if (cold_ && Find(key) == kNoRow) return cold_->Erase(key);
  Evict(key);
  if (cold_ && (marks_[free_.back()] & kStored) != 0) cold_->EraseCopy(key);
}

void KeyedRows::Evict(Key key) {
  free_.push_back(partitions_[PartitionOf(key)].Erase(key));
  journal_.Erased(key, free_.back());
  ++removals_;
}

void KeyedRows::NoteUse(std::span<const RowId> rows, CacheMark use) const {
  const uint8_t added = use == kPushed ? kPushed | kDirty : kPulled;
  uint8_t* const all = marks_.data();
  // A row that is in steady use has all its marks, and costs no store.
  const uint8_t steady = added | kReused;
  constexpr size_t kRowsAhead = 32;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + kRowsAhead < rows.size() && rows[i + kRowsAhead] != kNoRow)
      __builtin_prefetch(all + rows[i + kRowsAhead]);
    if (rows[i] == kNoRow) continue;
    uint8_t& marks = all[rows[i]];
    if ((marks & steady) != steady) marks |= (marks & use) != 0 ? steady : added;
  }
}

void KeyedRows::Compact() {
  const uint64_t kept = size();
  std::erase_if(free_, [&](RowId row) { return row >= kept; });
  std::vector<std::pair<Key, RowId>> beyond;
  for (KeyIndex& index : partitions_) {
    beyond.clear();
    index.ForEach([&](Key key, RowId row) {
      if (row >= kept) beyond.emplace_back(key, row);
    });
    for (const auto& [key, from] : beyond) {
      const RowId to = free_.back();
      free_.pop_back();
      journal_.WillChange(key, from);
      journal_.Added(to);
      std::memcpy(pool_[to], pool_[from], row_bytes());
      if (stamp_count_ > 0) std::ranges::copy(stamps(from), stamps_[to]);
      marks_[to] = marks_[from];
      index.Erase(key);
      index.Insert(key, to);
    }
  }
  pool_.Truncate(kept);
  if (stamp_count_ > 0) stamps_.Truncate(kept);
  marks_.resize(kept);
  marks_.shrink_to_fit();
  free_.shrink_to_fit();
  ++removals_;
  for (KeyIndex& index : partitions_) index.Shrink(index_memory_);
}

}  // namespace rowhouse
