#ifndef PS_TABLE_KEYED_ROWS_H_
#define PS_TABLE_KEYED_ROWS_H_

#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ps/table/cache_marks.h"
#include "ps/table/key_index.h"
#include "ps/table/keyed_journal.h"
#include "ps/table/row_pool.h"
#include "ps/table/tier.h"

namespace rowhouse {

// Records of one size, found by key: an index for each partition over one pool. Growth rehashes one
// partition at a time and moves no record, so it neither stalls for long nor doubles the memory.
class KeyedRows {
 public:
  // Each record may also have stamps. They lie apart, so that records keep their alignment.
  KeyedRows(size_t floats, size_t stamps);

  // Makes it a cache of the tier, before the first record. All calls but those of cold() still
  // concern only the records in memory.
  void Attach(Tier& tier, const std::string& table) { cold_ = tier.Attach(*this, table); }
  // Null without a tier.
  ColdRows* cold() const { return cold_.get(); }
  // With the cold ones.
  uint64_t total() const { return size() + (cold_ ? cold_->size() : 0); }
  uint64_t total(uint32_t number) const {
    return partitions_[number].size() + (cold_ ? cold_->size(number) : 0);
  }

  // These are for a cache. Each record has CacheMarks. `use` is kPulled or kPushed, and for a push
  // the journal must have been told.
  uint8_t& marks(RowId row) const { return marks_[row]; }
  void NoteUse(std::span<const RowId> rows, CacheMark use) const;
  // Takes a record out of memory, and leaves the tier's copy.
  void Evict(Key key);
  // Moves records into the spare places, and gives back the memory that this frees.
  void Compact();

  // Sets rows[i] to the record of keys[i], or to kNoRow.
  void Find(std::span<const Key> keys, RowId* rows) const;
  RowId Find(Key key) const;

  // The key must be absent. Its record is zeros. If it throws, nothing has changed.
  RowId Add(Key key);
  // The key must have a record, in memory or in the tier.
  void Erase(Key key);
  // While it is set, Erase adds its key to that list.
  void ListErasuresIn(std::vector<Key>* list) { erasures_ = list; }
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
  // It rises whenever a record's number ceases to be valid.
  uint64_t removals() const { return removals_; }
  uint64_t bytes() const { return pool_.bytes() + stamps_.bytes() + index_memory_.bytes(); }

  // Of a record in a chunk: its key, its floats and its stamps.
  size_t record_bytes() const {
    return sizeof(Key) + row_bytes() + stamp_count_ * sizeof(uint32_t);
  }
  void WriteRecord(Key key, RowId row, char* record) const {
    std::memcpy(record, &key, sizeof key);
    CopyCells(row, record + sizeof key);
  }
  // A record's cells are its floats and then its stamps, without its key.
  void CopyCells(RowId row, void* to) const {
    std::memcpy(to, pool_[row], row_bytes());
    if (stamp_count_ > 0)
      std::memcpy(static_cast<char*>(to) + row_bytes(), stamps_[row], stamps(row).size_bytes());
  }
  void SetCells(RowId row, const void* from) {
    std::memcpy(pool_[row], from, row_bytes());
    if (stamp_count_ > 0)
      std::memcpy(stamps_[row], static_cast<const char*>(from) + row_bytes(),
                  stamps(row).size_bytes());
  }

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
  uint64_t removals_ = 0;
  std::vector<Key>* erasures_ = nullptr;
  KeyedJournal journal_{*this};
  mutable std::vector<uint8_t> marks_;
  std::unique_ptr<ColdRows> cold_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_KEYED_ROWS_H_
