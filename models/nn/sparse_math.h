// Products with a matrix that is mostly zeros, as pixels and the outputs of ReLU are. Matrices lie
// row after row, and no result depends on their alignment.
#ifndef MODELS_NN_SPARSE_MATH_H_
#define MODELS_NN_SPARSE_MATH_H_

#include <cstddef>
#include <cstdint>

#include "models/nn/scratch.h"

namespace rowhouse {

// The entries that are not zero. Those of row r are from starts[r] to starts[r + 1].
struct SparseMatrix {
  size_t rows = 0;
  size_t columns = 0;
  const uint32_t* starts = nullptr;
  // Of each entry: its column, ascending within a row, and its value.
  const uint32_t* places = nullptr;
  const float* values = nullptr;
};

// These two borrow the result's arrays from `scratch`.
SparseMatrix NonZeros(const float* matrix, size_t rows, size_t columns, Scratch& scratch);
SparseMatrix Transposed(const SparseMatrix& matrix, Scratch& scratch);

// out = left * right, plus `bias` in each row unless it is null. `right` and `out` have `width`
// columns.
void MultiplySparse(const SparseMatrix& left, const float* right, size_t width, const float* bias,
                    float* out);

// out(c, r) += row r of `left` . row c of `right`, for each entry (r, c) of `where`. Those rows
// have `width` columns.
void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out);

}  // namespace rowhouse

#endif  // MODELS_NN_SPARSE_MATH_H_
