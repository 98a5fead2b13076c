// libsvm's lines, `1 7:0.5 12:1`, and libffm's, `1 0:7:0.5 3:12:1`.
#ifndef WORKER_DATA_CLICK_SPARSE_LINES_H_
#define WORKER_DATA_CLICK_SPARSE_LINES_H_

#include <memory>
#include <optional>
#include <string_view>

#include "worker/data/click/cell_rows.h"

namespace rowhouse {

struct SparseItem {
  // 0 for libsvm.
  uint32_t field = 0;
  std::string_view index{};
  float value = 0;
};

// Which of the two the first lines have, or else kTable. Takes no line.
ClickLayout SparseLayoutOf(LineQueue& lines);

// Overwrites the row's cells with the line's label, if it has one, and the rest less any comment.
void SplitSparseLine(std::string_view line, CellRow& row);
std::unique_ptr<CellRows> SparseCells(LineQueue& lines);

// Takes the next item from that rest. Throws InputError if it is malformed.
std::optional<SparseItem> TakeSparseItem(std::string_view& rest, ClickLayout layout,
                                         const Place& place);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_SPARSE_LINES_H_
