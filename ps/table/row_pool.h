#ifndef PS_TABLE_ROW_POOL_H_
#define PS_TABLE_ROW_POOL_H_

#include <bit>
#include <cstddef>
#include <vector>

#include "ps/base/pages.h"
#include "ps/table/key_index.h"

namespace rowhouse {

// Numbered rows of one size, in slabs. A row never moves, so growth copies nothing.
template <typename Cell>
class RowPool {
 public:
  explicit RowPool(size_t row_cells)
      : row_cells_(row_cells), slab_shift_(std::bit_width(kSlabBytes / row_bytes())) {}

  Cell* operator[](RowId row) const {
    const Pages& slab = slabs_[row >> slab_shift_];
    return slab.as<Cell>() + (row & ((1U << slab_shift_) - 1)) * row_cells_;
  }

  // A new row of zeros.
  RowId Add() {
    if (size_ >> slab_shift_ == slabs_.size()) slabs_.emplace_back(row_bytes() << slab_shift_);
    return size_++;
  }

  size_t size() const { return size_; }
  size_t row_bytes() const { return row_cells_ * sizeof(Cell); }
  size_t bytes() const { return size_ * row_bytes(); }

 private:
  static constexpr size_t kSlabBytes = 32 << 20;

  size_t row_cells_;
  unsigned slab_shift_;
  RowId size_ = 0;
  std::vector<Pages> slabs_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_ROW_POOL_H_
