#ifndef PS_TABLE_ROW_POOL_H_
#define PS_TABLE_ROW_POOL_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "ps/base/pages.h"
#include "ps/table/key_index.h"

namespace rowhouse {

// Numbered rows of one size, in slabs. A row never moves, so growth copies nothing. Each slab is as
// large as all before it, up to about 64 MB, so a small table takes little address space.
template <typename Cell>
class RowPool {
 public:
  explicit RowPool(size_t row_cells)
      : row_cells_(row_cells),
        least_shift_(std::bit_width(kLeastSlabBytes / row_bytes())),
        most_shift_(std::bit_width(kMostSlabBytes / row_bytes())) {}

  Cell* operator[](RowId row) const {
    const unsigned shift = ShiftOf(row);
    const Pages& slab = slabs_[shift - least_shift_ + (row >> shift)];
    return slab.as<Cell>() + (row & ((1U << shift) - 1)) * row_cells_;
  }

  // After this, the next Add cannot fail.
  void MakeRoom() {
    if (size_ < capacity_) return;
    const size_t rows = size_t{1} << ShiftOf(size_);
    slabs_.emplace_back(rows * row_bytes(), Pages::Use::kWholly);
    capacity_ += rows;
  }

  // A new row of zeros.
  RowId Add() {
    MakeRoom();
    return size_++;
  }

  // Drops the rows from that number on, and gives back their memory.
  void Truncate(RowId size) {
    while (!slabs_.empty()) {
      Pages& slab = slabs_.back();
      const size_t first = capacity_ - slab.bytes() / row_bytes();
      if (first < size) {
        slab.Clear((size - first) * row_bytes(),
                   (std::min<size_t>(size_, capacity_) - first) * row_bytes());
        break;
      }
      capacity_ = first;
      slabs_.pop_back();
    }
    size_ = size;
  }

  size_t size() const { return size_; }
  size_t row_bytes() const { return row_cells_ * sizeof(Cell); }
  size_t bytes() const { return size_ * row_bytes(); }

 private:
  static constexpr size_t kLeastSlabBytes = 2 << 10;
  static constexpr size_t kMostSlabBytes = 32 << 20;

  // The row's slab has 2 to this power of rows.
  unsigned ShiftOf(RowId row) const {
    return std::min<unsigned>(std::bit_width(row | 1U << least_shift_) - 1, most_shift_);
  }

  size_t row_cells_;
  unsigned least_shift_;
  unsigned most_shift_;
  RowId size_ = 0;
  size_t capacity_ = 0;
  std::vector<Pages> slabs_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_ROW_POOL_H_
