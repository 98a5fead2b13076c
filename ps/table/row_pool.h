#ifndef PS_TABLE_ROW_POOL_H_
#define PS_TABLE_ROW_POOL_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "ps/base/pages.h"
#include "ps/table/key_index.h"

namespace rowhouse {

// Numbered rows of one size, in slabs. A row never moves, so growth copies nothing.
class RowPool {
 public:
  explicit RowPool(size_t row_floats)
      : row_floats_(row_floats),
        slab_shift_(std::bit_width(kSlabBytes / (row_floats * sizeof(float)))) {}

  float* operator[](RowId row) const {
    return slabs_[row >> slab_shift_].as<float>() + (row & ((1U << slab_shift_) - 1)) * row_floats_;
  }

  // A new row of zeros.
  RowId Add() {
    if (size_ >> slab_shift_ == slabs_.size()) slabs_.emplace_back(row_bytes() << slab_shift_);
    return size_++;
  }

  size_t size() const { return size_; }
  size_t row_bytes() const { return row_floats_ * sizeof(float); }

 private:
  static constexpr size_t kSlabBytes = 32 << 20;

  size_t row_floats_;
  unsigned slab_shift_;
  RowId size_ = 0;
  std::vector<Pages> slabs_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_ROW_POOL_H_
