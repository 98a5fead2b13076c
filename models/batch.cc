#include "models/batch.h"

#include <utility>

#include "models/packed_row.h"

namespace rowhouse {

void Batch::Add(const Example& example) {
  if (const size_t needed = cells_.size() + CellsOf(example); needed > cells_.capacity()) {
    const std::vector<uint32_t> old_cells = std::exchange(cells_, {});
    cells_.reserve(2 * needed);
    for (Example& earlier : examples_) earlier = Keep(earlier);
  }
  examples_.push_back(Keep(example));
}

Example Batch::Keep(const Example& example) {
  const size_t start = cells_.size();
  PackRow(example, cells_);
  Example kept = RowAt(&cells_[start]);
  kept.seed = example.seed;
  return kept;
}

}  // namespace rowhouse
