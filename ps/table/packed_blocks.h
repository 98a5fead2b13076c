#ifndef PS_TABLE_PACKED_BLOCKS_H_
#define PS_TABLE_PACKED_BLOCKS_H_

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "ps/base/pages.h"

namespace rowhouse {

// Memory for the indexes of a table's partitions, which all grow through the same few sizes. Blocks
// of one size lie side by side without gaps, so even small ones are in huge pages, and a look-up
// rarely waits for the page table. To close a gap, a block is moved and its owner's pointer
// changed.
class PackedBlocks {
 public:
  explicit PackedBlocks(size_t owners) : owners_(owners) {}

  // Gives `block` new, zeroed memory, which fill(memory) sets up while the old is still there.
  // `block` starts null, with 0 bytes, and must itself stay where it is.
  void Replace(void*& block, size_t old_bytes, size_t new_bytes,
               const std::function<void(void*)>& fill);

  size_t bytes() const { return bytes_; }

 private:
  struct Run {
    Pages pages;
    std::vector<void**> owners;
  };

  void Free(void* block, size_t bytes);

  size_t owners_;
  std::map<size_t, Run> runs_;
  size_t bytes_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_PACKED_BLOCKS_H_
