#ifndef WORKER_DATA_CLICK_ROW_CODER_H_
#define WORKER_DATA_CLICK_ROW_CODER_H_

#include <span>
#include <string>
#include <vector>

#include "models/click/columns.h"
#include "models/model.h"
#include "worker/data/input_files.h"

namespace rowhouse {

// Turns a row's cells into its features and numbers.
class RowCoder {
 public:
  // `columns` must outlive it. If `adds_fields`, a new field of libffm is added to it; otherwise
  // that is passed over, as any unseen value is.
  explicit RowCoder(ClickColumns& columns, bool adds_fields = false);

  // Without tags, and valid until the next call. Throws InputError at a cell that does not fit its
  // column.
  Example Code(std::span<const std::string_view> cells, const Place& place);

 private:
  void AddCells(std::span<const std::string_view> cells, const Place& place);
  void CheckLabel(std::string_view word, const Place& place) const;
  void AddItems(std::string_view items, const Place& place);

  ClickColumns& columns_;
  const bool adds_fields_;
  // Of each column's name.
  std::vector<uint64_t> hashes_;
  std::vector<Feature> features_;
  std::vector<float> weights_;
  std::vector<float> numbers_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_ROW_CODER_H_
