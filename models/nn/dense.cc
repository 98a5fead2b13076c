#include <algorithm>
#include <eigen3/Eigen/Core>

#include "models/nn/elementwise.h"
#include "models/nn/layer.h"
#include "models/nn/sparse_math.h"

namespace rowhouse {
namespace {

using Vector = Eigen::Map<Eigen::VectorXf>;
using ConstVector = Eigen::Map<const Eigen::VectorXf>;

// The matrix less its empty rows. `keys` gets the numbers of the others.
SparseMatrix WithoutEmptyRows(SparseMatrix matrix, Scratch& scratch, std::vector<Key>& keys) {
  auto* starts = scratch.Take<uint32_t>(matrix.rows + 1);
  keys.resize(matrix.rows);
  size_t kept = 0;
  for (size_t row = 0; row < matrix.rows; ++row) {
    keys[kept] = row;
    starts[kept] = matrix.starts[row];
    kept += matrix.starts[row] != matrix.starts[row + 1];
  }
  starts[kept] = matrix.starts[matrix.rows];
  keys.resize(kept);
  matrix.rows = kept;
  matrix.starts = starts;
  return matrix;
}

// Y = X W + b. With G the gradient of Y, that of W is X' G, that of b the sum of G's rows, and that
// of X is G W'.
class Dense : public Layer {
 public:
  explicit Dense(const LayerSpec& spec)
      : inputs_(spec.input.values()), outputs_(spec.output.channels), table_(spec.table) {}

  float* Forward(const Slice& slice, float* input) override {
    by_example_ = NonZeros(input, slice.rows, inputs_, slice.scratch);
    if (slice.training) by_input_ = Transposed(by_example_, slice.scratch);
    float* output = slice.scratch.Take(slice.rows * outputs_);
    MultiplySparse(by_example_, slice.parameters[table_].dense.data(), outputs_,
                   slice.parameters[table_ + 1].dense.data(), output);
    return output;
  }

  float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) override {
    if (!wanted.gradients.empty()) {
      SetWeightGradient(gradient, wanted.names_rows, wanted.gradients[table_]);
      SetBiasGradient(gradient, slice.rows, wanted.gradients[table_ + 1]);
    }
    AddSquares(gradient, wanted.squares);
    if (!wanted.input_gradient) return nullptr;
    float* result = slice.scratch.Take(slice.rows * inputs_);
    std::fill_n(result, slice.rows * inputs_, 0.0F);
    AddDotsWhere(by_input_, slice.parameters[table_].dense.data(), gradient, outputs_, result);
    return result;
  }

 private:
  void SetWeightGradient(const float* gradient, bool names_rows, Gradient& result) const {
    Scratch scratch;
    result.keys.clear();
    const SparseMatrix inputs =
        names_rows ? WithoutEmptyRows(by_input_, scratch, result.keys) : by_input_;
    // Room for every row, so that no later batch moves it.
    result.values.reserve(inputs_ * outputs_);
    result.values.resize(inputs.rows * outputs_);
    MultiplySparse(inputs, gradient, outputs_, /*bias=*/nullptr, result.values.data());
  }

  void SetBiasGradient(const float* gradient, size_t rows, Gradient& result) const {
    result.keys.clear();
    result.values.assign(outputs_, 0);
    Vector sum(result.values.data(), outputs_);
    for (size_t row = 0; row < rows; ++row) sum += ConstVector(gradient + row * outputs_, outputs_);
  }

  // One example's gradient is the outer product of (x, 1) and g, so its length is that of theirs.
  void AddSquares(const float* gradient, std::span<double> squares) const {
    for (size_t row = 0; row < squares.size(); ++row) {
      const uint32_t first = by_example_.starts[row];
      const double input =
          SquaredLength(by_example_.values + first, by_example_.starts[row + 1] - first);
      squares[row] += (input + 1) * SquaredLength(gradient + row * outputs_, outputs_);
    }
  }

  size_t inputs_;
  size_t outputs_;
  size_t table_;
  SparseMatrix by_example_;  // X
  SparseMatrix by_input_;    // X'
};

}  // namespace

std::unique_ptr<Layer> NewDense(const LayerSpec& spec) { return std::make_unique<Dense>(spec); }

}  // namespace rowhouse
