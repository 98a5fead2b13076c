#ifndef PS_TABLE_KEYED_JOURNAL_H_
#define PS_TABLE_KEYED_JOURNAL_H_

#include <span>
#include <utility>
#include <vector>

#include "ps/table/journal.h"
#include "ps/table/key_index.h"

namespace rowhouse {

class KeyedRows;

// The journal of a sparse table's rows, or of its admission counts.
class KeyedJournal final : public Journal {
 public:
  explicit KeyedJournal(KeyedRows& rows) : rows_(rows) {}

  // Call these before records or their stamps change. Keys with kNoRow are passed over.
  void WillChange(std::span<const Key> keys, const RowId* rows);
  void WillChange(Key key, RowId row) { WillChange({&key, 1}, &row); }

  // For KeyedRows. An erased record must still be intact.
  void Added(RowId row);
  void Erased(Key key, RowId row);

  void Load(const Chunk& chunk, const Intake& intake) override;
  ColdRows* cold() const override;

 private:
  struct Entry {
    Key key;
    RowId row;
  };

  size_t slots() const override;
  uint32_t Rewind(bool whole) override;
  bool Walk() override;

  void CopyPending(std::span<const Entry> entries);
  void SendErased() const;
  // For the key's floats, and for its stamps.
  std::pair<float*, char*> RoomFor(Key key, const Chunk& chunk);

  KeyedRows& rows_;
  std::vector<Key> erased_;
  std::vector<Entry> changing_;

  // The walk lists a partition's pending records at once, as its index may change between calls.
  uint32_t next_partition_ = 0;
  std::vector<Entry> listed_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_KEYED_JOURNAL_H_
