#ifndef WORKER_DATA_CLICK_JSON_CELLS_H_
#define WORKER_DATA_CLICK_JSON_CELLS_H_

#include <string_view>
#include <vector>

#include "worker/data/click/cell_rows.h"
#include "worker/data/click/column_finder.h"

namespace rowhouse {

// Sorts the fields of JSON objects into cells. `columns` must outlive it, and changes as JsonCells
// says.
class ObjectCells {
 public:
  ObjectCells(ClickUse use, std::vector<Column>& columns);

  // Overwrites the row's cells, which are valid until the next call. Throws InputError if the text
  // is no object, or lacks a field.
  void Read(std::string_view object, const Place& place, CellRow& row);

 private:
  std::optional<size_t> ColumnOf(std::string_view name, bool may_add);

  const ClickUse use_;
  std::vector<Column>& columns_;
  ColumnFinder finder_;
  std::vector<std::string> cells_;
  std::vector<bool> seen_;
  bool has_read_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_JSON_CELLS_H_
