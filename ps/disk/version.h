#ifndef PS_DISK_VERSION_H_
#define PS_DISK_VERSION_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/disk/merger.h"
#include "ps/disk/page_reader.h"
#include "ps/table/tier.h"

namespace rowhouse {

// Slices of different partitions, which were written or merged together.
using SortedRun = std::vector<FileSlice>;

// Of consecutive runs, oldest first.
std::vector<FileSlice> SlicesOf(std::span<const SortedRun> runs);

// The files that a store has at one moment. It never changes, so any thread may read it, and its
// files last as long as it does.
class Version {
 public:
  // Oldest first. A later run's entry replaces an earlier one's.
  explicit Version(std::vector<SortedRun> runs = {});

  const std::vector<SortedRun>& runs() const { return runs_; }
  uint64_t bytes() const { return bytes_; }

  // Removes the keys that it surely lacks.
  void KeepLikely(std::vector<Key>& keys) const;
  // Sets found[i] to whether keys[i] has a record, which it copies to its place in `records`.
  // Returns the number of pages that it has read.
  uint64_t Get(std::span<const Key> keys, PageReader& reader, float* records, uint8_t* found) const;
  // As ColdRows::List, but up to `most` exactly. The caller has set `record_cells`.
  void List(uint32_t partition, RankRange ranks, size_t most, ColdRecords& listed) const;

 private:
  const std::vector<SortedRun> runs_;
  uint64_t bytes_ = 0;
  // Oldest first.
  std::array<std::vector<const PageFile*>, kPartitions> files_of_;
};

}  // namespace rowhouse

#endif  // PS_DISK_VERSION_H_
