#include <algorithm>
#include <eigen3/Eigen/Core>
#include <numeric>

#include "models/nn/elementwise.h"
#include "models/nn/layer.h"
#include "models/nn/sparse_math.h"

namespace rowhouse {
namespace {

using Vector = Eigen::Map<Eigen::VectorXf>;
using ConstVector = Eigen::Map<const Eigen::VectorXf>;

// Y = X W + b. With G the gradient of Y, that of W is X' G, that of b the sum of G's rows, and that
// of X is G W'.
class Dense : public Layer {
 public:
  explicit Dense(const LayerSpec& spec)
      : inputs_(spec.input.values()), outputs_(spec.output.channels), table_(spec.table) {}

  float* Forward(const Slice& slice, float* input) override {
    if (slice.training) input_ = MarkNonZeros(input, slice.rows, inputs_, slice.scratch);
    float* output = slice.scratch.Take(slice.rows * outputs_);
    MultiplySparse(input, slice.rows, inputs_, slice.parameters[table_].dense.data(), outputs_,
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
    AddDotsWhere(input_, gradient, slice.parameters[table_].dense.data(), outputs_, result);
    return result;
  }

 private:
  void SetWeightGradient(const float* gradient, bool names_rows, Gradient& result) const {
    Scratch scratch;
    std::span<const uint32_t> rows = input_.used_columns;
    if (names_rows) {
      result.keys.assign(rows.begin(), rows.end());
    } else {
      result.keys.clear();
      auto* all = scratch.Take<uint32_t>(inputs_);
      std::iota(all, all + inputs_, 0);
      rows = {all, inputs_};
    }
    // Room for every row, so that no later batch moves it.
    result.values.reserve(inputs_ * outputs_);
    result.values.resize(rows.size() * outputs_);
    MultiplyColumns(input_, rows, gradient, outputs_, result.values.data());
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
      const double input = SquaredLength(input_.values + row * inputs_, inputs_);
      squares[row] += (input + 1) * SquaredLength(gradient + row * outputs_, outputs_);
    }
  }

  size_t inputs_;
  size_t outputs_;
  size_t table_;
  SparseMatrix input_;
};

}  // namespace

std::unique_ptr<Layer> NewDense(const LayerSpec& spec) { return std::make_unique<Dense>(spec); }

}  // namespace rowhouse
