#ifndef PS_DISK_WRITE_BUFFER_H_
#define PS_DISK_WRITE_BUFFER_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "ps/table/key_set.h"
#include "ps/table/partition.h"
#include "ps/table/prefetch.h"
#include "ps/table/row_pool.h"
#include "ps/table/tier.h"

namespace rowhouse {

// Records and erasures on their way to the disk. Once it is sealed it no longer changes, and any
// thread may read it.
class WriteBuffer {
 public:
  // The record is null for an erasure.
  struct Entry {
    uint64_t rank;
    const float* record;
  };

  explicit WriteBuffer(size_t record_cells) : records_(record_cells) { keys_.Reset(0); }

  // Room for the key's record.
  float* Put(Key key) {
    const uint32_t place = PlaceFor(key);
    erased_[place] = false;
    return records_[place];
  }
  void Erase(Key key) { erased_[PlaceFor(key)] = true; }

  // Nothing if it does not know the key, and null if that was erased.
  std::optional<const float*> Find(Key key) const {
    const std::optional<uint32_t> place = keys_.Find(key);
    return place ? std::optional(RecordAt(*place)) : std::nullopt;
  }

  void Prefetch(Key key) const { PrefetchLine(keys_.HomeOf(key), 0); }

  // By rank.
  std::vector<Entry> Sorted(uint32_t partition, RankRange ranks = {}) const {
    std::vector<Entry> entries;
    for (const auto& [rank, place] : partitions_[partition]) {
      if (rank >= ranks.first && rank <= ranks.last) entries.push_back({rank, RecordAt(place)});
    }
    std::ranges::sort(entries, {}, &Entry::rank);
    return entries;
  }

  size_t size() const { return keys_.size(); }
  size_t record_bytes() const { return records_.row_bytes(); }
  uint64_t bytes() const { return size() * (record_bytes() + kBytesBesideARecord); }

  // Set by the thread that has put it on the disk.
  std::atomic<bool> written = false;

 private:
  static constexpr size_t kBytesBesideARecord = 48;

  uint32_t PlaceFor(Key key) {
    if (keys_.size() == room_) {
      keys_.Reserve(room_ / 2 + 1);
      room_ += room_ / 2 + 1;
    }
    records_.MakeRoom();
    const uint32_t place = keys_.Add(key);
    if (place == records_.size()) {
      records_.Add();
      erased_.push_back(false);
      partitions_[PartitionOf(key)].emplace_back(KeyIndex::RankOf(key), place);
    }
    return place;
  }

  const float* RecordAt(uint32_t place) const { return erased_[place] ? nullptr : records_[place]; }

  KeySet keys_;
  size_t room_ = 0;
  RowPool<float> records_;
  std::vector<bool> erased_;
  std::array<std::vector<std::pair<uint64_t, uint32_t>>, kPartitions> partitions_;
};

}  // namespace rowhouse

#endif  // PS_DISK_WRITE_BUFFER_H_
