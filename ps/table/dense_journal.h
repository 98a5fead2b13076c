#ifndef PS_TABLE_DENSE_JOURNAL_H_
#define PS_TABLE_DENSE_JOURNAL_H_

#include <array>
#include <string_view>

#include "ps/table/journal.h"
#include "ps/table/table.h"

namespace rowhouse {

// The journal of a block of a dense table. Its records are runs of rows.
class DenseJournal final : public Journal {
 public:
  DenseJournal(const TableSpec& spec, RowRange block, char* weights, char* states);

  // Call it before rows change.
  void WillChange(RowRange rows);

  // These two take the rows that lie in the block.
  void Load(const Chunk& chunk, const Intake& /*intake*/) override { Replay(chunk.records); }
  void Replay(std::string_view records);

  // Tells of the first of those rows, as many as make a piece, and returns their number.
  uint64_t Tell(uint64_t table, RowRange rows, ChangeSink& sink) const;

 private:
  // Something that each row of the block has, row after row.
  struct Plane {
    char* data;
    size_t row_bytes;
  };

  size_t slots() const override { return (block_.count + run_rows_ - 1) / run_rows_; }
  uint32_t Rewind(bool whole) override;
  bool Walk() override;

  void WriteRecord(RowRange rows, char* record) const;
  // Returns the bytes that it copied.
  size_t CopyIfPending(size_t run);

  RowRange block_;
  std::array<Plane, 2> planes_;
  uint64_t row_bytes_;
  uint64_t run_rows_;
  size_t next_run_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_DENSE_JOURNAL_H_
