#ifndef PS_TABLE_DENSE_TABLE_H_
#define PS_TABLE_DENSE_TABLE_H_

#include "ps/base/pages.h"
#include "ps/table/dense_journal.h"
#include "ps/table/table.h"

namespace rowhouse {

// One block of a dense table's rows, which may be all or none of them.
class DenseTable final : public Table {
 public:
  DenseTable(const TableSpec& spec, RowRange block, Workers& workers);

  void Read(const Selection& rows, float* values) const override;
  TableView View(const Selection& rows, ViewScratch& scratch) const override;
  void Get(const Selection& rows, const RowOutput& output) const override;
  void Apply(const Selection& rows, const float* values, Action action) override;
  void SetStates(const Selection& rows, const float* states) override;
  // All the weights, for the caller to change at once.
  std::span<float> Edit() {
    journal_.WillChange(block_);
    return Weights(block_);
  }
  uint64_t rows() const override { return block_.count; }
  uint64_t bytes() const override { return weights_.bytes() + states_.bytes(); }
  std::vector<Journal*> journals() override { return {&journal_}; }
  void Replay(const RecordsTag& tag, std::string_view records) override;
  std::optional<ScanCursor> Copy(uint8_t journal, ScanCursor from, ChangeSink& to) const override;

 private:
  void TellOf(RowRange rows) const;
  std::span<float> Weights(RowRange range) const;
  std::span<float> States(RowRange range) const;
  // Calls visit(part, offset) for parts of the range, with where each starts in the range's values.
  template <typename Visitor>
  void ShareOut(RowRange range, const Visitor& visit) const;

  Workers& workers_;
  RowRange block_;
  Pages weights_;
  Pages states_;
  DenseJournal journal_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_DENSE_TABLE_H_
