// Rows of a click log as cells, in the order of its columns whatever their order in a file.
#ifndef WORKER_DATA_CLICK_CELL_ROWS_H_
#define WORKER_DATA_CLICK_CELL_ROWS_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/click/columns.h"
#include "worker/data/csv_reader.h"
#include "worker/data/input_files.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// What a file is read for. Rows that train a saved model on are held to its columns, as in testing.
enum class ClickUse : uint8_t { kTraining, kTesting, kPredicting };

// Whether a file must have that column.
inline bool IsNeeded(const Column& column, ClickUse use) {
  return column.is_field() || (column.kind == ColumnKind::kLabel && use != ClickUse::kPredicting);
}

// A cell for each column; or for libsvm and libffm, the label and the rest of the line.
struct CellRow {
  std::vector<std::string_view> cells{};
  uint64_t line = 0;
};

// The rows of one file. Bad input is an InputError that names the file and the line.
class CellRows {
 public:
  virtual ~CellRows() = default;

  // Overwrites `row`, which is valid until the next call. False at the end. Blank lines and headers
  // are no rows.
  virtual bool Next(CellRow& row) = 0;
};

// `lines` and `columns` must outlive the results. If `columns` is empty, it gets the file's own. In
// training, JSON objects may add to it until the columns are recognised, and mark what they lack.
std::unique_ptr<CellRows> DelimitedCells(LineQueue& lines, InputFormat format, ClickUse use,
                                         std::vector<Column>& columns);
std::unique_ptr<CellRows> JsonCells(LineQueue& lines, ClickUse use, std::vector<Column>& columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_CELL_ROWS_H_
