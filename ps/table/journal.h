// How records get out of a table that is in use, and back into one: what snapshots are made of.
//
// Goals: a copy holds the records as they were at its start, while the table goes on changing; the
// next copy may hold only what has changed since; no cost until the first copy.
// Non-goals: any order of records; files and threads.
//
// Each record has two bits. It is dirty if it has changed since the last copy started, and pending
// while the copy in progress lacks it. A walk copies pending records a few at a time, and one that
// is about to change is copied out of turn.
#ifndef PS_TABLE_JOURNAL_H_
#define PS_TABLE_JOURNAL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/table/partition.h"

namespace rowhouse {

class ColdRows;

// About a megabyte of one journal's records, laid out as docs/snapshot-format.md says.
struct Chunk {
  // Whether the records are only keys, which are to be erased.
  bool erased = false;
  // About how many keys each partition had, so that loading can make room at once.
  uint32_t partition_keys = 0;
  std::string records{};
};

// What a sparse table takes from chunks that may be another shard's.
struct Intake {
  uint32_t first_partition = 0;
  uint32_t end_partition = kPartitions;
  // For each of a record's stamps, by how much this table's count is ahead of the copied table's.
  std::array<uint32_t, 2> stamps_ahead{};
  // In snapshot format 1 a record has one stamp at most, which stands for all.
  bool has_one_stamp = false;
};

class Journal {
 public:
  using Sink = std::function<void(Chunk)>;

  Journal() = default;
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  virtual ~Journal() = default;

  // False before the first copy, after Stop or ForgetChanges, and once too many keys were evicted
  // to list them.
  bool knows_changes() const { return knows_changes_; }

  // Makes the next copy a whole one.
  void ForgetChanges() { knows_changes_ = false; }

  // Copies the changes since the last copy started or, if they are unknown or `whole` is set, all
  // records. The sink is called from here, from CopySome, and from calls that change the table.
  void StartCopy(bool whole, Sink sink);
  // Copies a chunk or so. Returns whether the copy is complete.
  bool CopySome();
  // Abandons the copy, and forgets the changes.
  void Stop();

  // Takes the chunks of copies in the order in which they were made. Throws Error if the records
  // do not fit the table.
  virtual void Load(const Chunk& chunk, const Intake& intake) = 0;

  // Null unless the table has a tier. A copy then holds only what the tier lacks, and is always a
  // whole one.
  virtual ColdRows* cold() const { return nullptr; }

 protected:
  static constexpr size_t kChunkBytes = 1 << 20;

  bool watching() const { return knows_changes_ || sink_ != nullptr; }

  bool IsPending(size_t slot) const { return slot < pending_.size() && pending_[slot]; }
  // If the record is pending, the caller must now copy it.
  bool TakePending(size_t slot) {
    if (!IsPending(slot)) return false;
    pending_[slot] = false;
    return true;
  }
  void SetDirty(size_t slot, bool dirty) {
    if (slot >= dirty_.size()) dirty_.resize(slot + slot / 8 + 1);
    dirty_[slot] = dirty;
  }

  // Room for a whole record in the chunk in hand.
  char* Append(size_t bytes) {
    if (used_ + bytes > chunk_.records.size()) MakeRoom(bytes);
    used_ += bytes;
    return chunk_.records.data() + used_ - bytes;
  }
  void Send(Chunk chunk) const { sink_(std::move(chunk)); }

  // Cuts the first bytes off a chunk's records. Throws Error if there are too few.
  static const char* Cut(std::string_view& records, size_t bytes);

 private:
  // The records' numbers are below this.
  virtual size_t slots() const = 0;
  // Puts the walk at its start. Returns Chunk::partition_keys.
  virtual uint32_t Rewind(bool whole) = 0;
  // Returns whether the walk has reached its end.
  virtual bool Walk() = 0;

  void MakeRoom(size_t bytes);
  void Flush();

  bool knows_changes_ = false;
  std::vector<bool> dirty_;

  // Of the copy in progress.
  Sink sink_;
  std::vector<bool> pending_;
  Chunk chunk_;
  size_t used_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_JOURNAL_H_
