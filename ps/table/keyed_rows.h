#ifndef PS_TABLE_KEYED_ROWS_H_
#define PS_TABLE_KEYED_ROWS_H_

#include <span>
#include <vector>

#include "ps/table/key_index.h"
#include "ps/table/keyed_journal.h"
#include "ps/table/row_pool.h"

namespace rowhouse {

// Records of one size, found by key: an index for each partition over one pool. Growth rehashes one
// partition at a time and moves no record, so it neither stalls for long nor doubles the memory.
class KeyedRows {
 public:
  // Each record may also have stamps. They lie apart, so that records keep their alignment.
  KeyedRows(size_t floats, size_t stamps);

  // Sets rows[i] to the record of keys[i], or to kNoRow.
  void Find(std::span<const Key> keys, RowId* rows) const;
  RowId Find(Key key) const;

  // The key must be absent. Its record is zeros. If it throws, nothing has changed.
  RowId Add(Key key);
  // The key must be present.
  void Erase(Key key);
  void Reserve(uint32_t partition, uint32_t keys) {
    partitions_[partition].Reserve(keys, index_memory_);
  }

  // Whoever changes a record or its stamps tells the journal first.
  KeyedJournal& journal() { return journal_; }

  float* operator[](RowId row) const { return pool_[row]; }
  // Only if it has any.
  std::span<uint32_t> stamps(RowId row) const { return {stamps_[row], stamp_count_}; }

  const KeyIndex& partition(uint32_t number) const { return partitions_[number]; }
  size_t stamp_count() const { return stamp_count_; }
  size_t row_bytes() const { return pool_.row_bytes(); }
  // The records' numbers are below this.
  size_t slots() const { return pool_.size(); }
  uint64_t size() const { return pool_.size() - free_.size(); }
  // Erased records, whose memory the next keys get.
  uint64_t spare() const { return free_.size(); }
  uint64_t bytes() const { return pool_.bytes() + stamps_.bytes() + index_memory_.bytes(); }

  // The most that a record takes, with its stamps and its place in the index.
  size_t cost() const { return row_bytes() + KeyIndex::kMostBytesForAKey + stamps_.row_bytes(); }

 private:
  void FindRun(std::span<const Key> keys, RowId* rows) const;

  size_t stamp_count_;
  std::vector<KeyIndex> partitions_;
  PackedBlocks index_memory_;
  RowPool<float> pool_;
  RowPool<uint32_t> stamps_;
  std::vector<RowId> free_;
  KeyedJournal journal_{*this};
};

}  // namespace rowhouse

#endif  // PS_TABLE_KEYED_ROWS_H_
