#ifndef PS_DISK_FILE_INDEX_H_
#define PS_DISK_FILE_INDEX_H_

#include <array>
#include <cstdint>
#include <vector>

#include "ps/base/pages.h"
#include "ps/disk/page.h"

namespace rowhouse {

// What is kept in memory of one of the tier's files: where each page starts, and for each partition
// a split-block Bloom filter (Putze et al., 2007). At 10 bits a key that passes 1.3% of other keys,
// and at 14 bits 0.25%.
class FileIndex {
 public:
  explicit FileIndex(double bits_for_a_key) : bits_for_a_key_(bits_for_a_key) {}

  // For each of the file's keys in turn, and then Finish.
  void Add(Position position, bool starts_page);
  void Finish();

  // The one page that can have that key. No earlier page has a later key.
  uint64_t PageOf(Position position) const;
  bool MayHave(Position position) const;
  // The memory that MayHave reads for that key, to prefetch.
  const void* BlockOf(Position position) const;

  uint64_t bytes() const {
    return filters_.bytes() + first_ranks_.size() * sizeof(uint64_t) + sizeof *this;
  }

 private:
  using Block = std::array<uint32_t, 8>;

  static Block BitsOf(uint64_t rank);
  void EndPartitionsBefore(uint32_t partition);

  // The rank of each page's first key.
  std::vector<uint64_t> first_ranks_;
  Pages filters_;
  // For each partition, the pages whose first keys are before it, and the filters' blocks that are.
  std::array<uint32_t, kPartitions + 1> pages_before_{};
  std::array<uint32_t, kPartitions + 1> blocks_before_{};

  // Until Finish.
  double bits_for_a_key_;
  uint32_t partition_ = 0;
  std::vector<uint64_t> ranks_;
  std::vector<Block> blocks_;
};

}  // namespace rowhouse

#endif  // PS_DISK_FILE_INDEX_H_
