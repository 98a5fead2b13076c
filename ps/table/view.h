// Public. Parameters as a model reads them, wherever they are kept.
#ifndef PS_TABLE_VIEW_H_
#define PS_TABLE_VIEW_H_

#include <span>

namespace rowhouse {

// Borrowed values of one table, valid until the call that was given them returns. They are aligned
// only as floats are. Where the threads of a run race, others may change sparse rows meanwhile.
struct TableView {
  // A dense table, row after row.
  std::span<const float> dense{};
  // For a sparse table, the row of each key that was asked for, in that order.
  std::span<const float* const> rows{};
};

}  // namespace rowhouse

#endif  // PS_TABLE_VIEW_H_
