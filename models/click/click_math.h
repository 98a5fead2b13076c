// The kernels of FM and DeepFM, with the instruction set chosen at run time. An example's result
// does not depend on which others it is computed with.
#ifndef MODELS_CLICK_CLICK_MATH_H_
#define MODELS_CLICK_CLICK_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace rowhouse {

// One embedding in an example: `weight` times the row at `slot`. A row's first float is its linear
// weight, and the others are its factors.
struct Term {
  uint32_t slot;
  uint32_t field;
  float weight;
};

// Some examples' terms, and the rows that they name.
struct TermSlice {
  const Term* terms;
  // Example i has the terms from bounds[i] to bounds[i + 1].
  std::span<const uint32_t> bounds;
  // For each example, the factor of its pairs.
  const float* pair_scales;
  const float* rows;
  size_t width;
  size_t fields;

  size_t examples() const { return bounds.size() - 1; }
};

// For each example: `logits` gets its linear weights plus the scaled dot products of all pairs of
// terms, `sums` the sum of its terms, and `pooled`, unless it is null, such a sum for each field.
void PoolTerms(const TermSlice& slice, float* logits, float* sums, float* pooled);

// The reverse: adds to the gradient of each term's row, which lies in `low` for the slots below
// `first_high`, and otherwise in `high`. `of_pooled` may be null.
struct RowGradientParts {
  float* low;
  float* high;
  size_t first_high;
};
void ScatterTermGradients(const TermSlice& slice, const float* of_logits, const float* sums,
                          const float* of_pooled, RowGradientParts of_rows);

// counts[i] gets how many of the kEdgesOfAColumn floats in row i of `edges` are below values[i].
inline constexpr size_t kEdgesOfAColumn = 128;
void CountEdgesBelow(std::span<const float> values, const float* edges, uint32_t* counts);

// A dense layer on some examples. Its weights are a row for each input, and a last one for the
// bias.
struct LayerShape {
  size_t examples;
  size_t inputs;
  size_t outputs;
};

void LayerForward(const LayerShape& shape, const float* in, const float* weights, bool rectifies,
                  float* out);

// Adds to the gradient of the weights.
void AddLayerGradient(const LayerShape& shape, const float* in, const float* of_out,
                      float* of_weights);

// The gradient of the inputs, from the weights with a row for each output. If the inputs came from
// a ReLU, `rectified` points to them, and the result is the gradient of the ReLU's input; otherwise
// it is null.
void LayerBackward(const LayerShape& shape, const float* of_out, const float* transposed,
                   const float* rectified, float* of_in);

// out[i] = own * in[i] + shared * (the sum over j of decay^|i - j| * in[j]), for rows of `width`.
// It is symmetric, and so is its own backward pass.
struct Smoothing {
  float own;
  float shared;
  float decay;
};
void SmoothRows(const Smoothing& smoothing, const float* in, size_t rows, size_t width, float* out);

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_MATH_H_
