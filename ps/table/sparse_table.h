#ifndef PS_TABLE_SPARSE_TABLE_H_
#define PS_TABLE_SPARSE_TABLE_H_

#include <vector>

#include "ps/table/key_index.h"
#include "ps/table/row_pool.h"
#include "ps/table/table.h"

namespace rowhouse {

// Rows by key: an index for each partition over one pool of rows, each with its optimiser state.
class SparseTable final : public Table {
 public:
  explicit SparseTable(const TableSpec& spec);

  void Read(const Selection& rows, float* values) const override;
  TableView View(const Selection& rows, ViewScratch& scratch) const override;
  void Apply(const Selection& rows, const float* values, Action action) override;
  uint64_t rows() const override { return pool_.size(); }
  uint64_t bytes() const override { return pool_.size() * pool_.row_bytes() + index_bytes_; }

 private:
  // Sets rows[i] to the row of keys[i], or to null.
  template <typename Row>
  void Find(std::span<const Key> keys, Row* rows) const;
  float* FindOrAdd(Key key);

  std::vector<KeyIndex> partitions_;
  RowPool pool_;
  uint64_t index_bytes_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_SPARSE_TABLE_H_
