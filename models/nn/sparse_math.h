// Products with a matrix that is mostly zeros, as pixels and the outputs of ReLU are. Matrices lie
// row after row, and no result depends on their alignment.
#ifndef MODELS_NN_SPARSE_MATH_H_
#define MODELS_NN_SPARSE_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/nn/scratch.h"

namespace rowhouse {

// A matrix, and where it is not zero.
struct SparseMatrix {
  // Bit r % 32 of marks[r / 32 * columns + c] is set if entry (r, c) is not zero.
  static constexpr size_t kRowsInMark = 32;

  const float* values = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  const uint32_t* marks = nullptr;
  // The columns that are not all zero, ascending.
  std::span<const uint32_t> used_columns{};
};

// The result borrows from `scratch`.
SparseMatrix MarkNonZeros(const float* values, size_t rows, size_t columns, Scratch& scratch);

// out = left * right, plus `bias` in each row. `right` and `out` have `width` columns.
void MultiplySparse(const float* left, size_t rows, size_t columns, const float* right,
                    size_t width, const float* bias, float* out);

// Row i of `out` = column chosen[i] of `left` * right. Those two have `width` columns.
void MultiplyColumns(const SparseMatrix& left, std::span<const uint32_t> chosen, const float* right,
                     size_t width, float* out);

// out(r, c) += row r of `left` . row c of `right`, wherever `where` is not zero. Those rows have
// `width` columns.
void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out);

}  // namespace rowhouse

#endif  // MODELS_NN_SPARSE_MATH_H_
