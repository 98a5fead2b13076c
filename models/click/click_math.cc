#include "models/click/click_math.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/click/click_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// Of the lanes that start at a row's float `first`, the one that holds the linear weight, if any.
template <typename Tag>
HWY_INLINE auto LinearLane(Tag d, size_t first) {
  return hn::FirstN(d, first == 0 ? 1 : 0);
}

void PoolTerms(const TermSlice& slice, float* logits, float* sums, float* pooled) {
  const Term* const terms = slice.terms;
  const float* const rows = slice.rows;
  WithCommonWidths(slice.width, [&](auto width) HWY_ATTR {
    for (size_t example = 0; example < slice.examples(); ++example) {
      float* const fields = pooled != nullptr ? pooled + example * slice.fields * width : nullptr;
      if (fields != nullptr) std::fill_n(fields, slice.fields * width, 0.0F);
      float logit = 0;
      ForEachVector(width, [&](auto d, size_t i) HWY_ATTR {
        auto sum = hn::Zero(d);
        auto squares = hn::Zero(d);
        for (size_t t = slice.bounds[example], end = slice.bounds[example + 1]; t < end; ++t) {
          const auto term =
              hn::Mul(hn::Set(d, terms[t].weight), hn::LoadU(d, rows + terms[t].slot * width + i));
          sum = hn::Add(sum, term);
          squares = hn::MulAdd(term, term, squares);
          if (fields == nullptr) continue;
          float* const field = fields + terms[t].field * width + i;
          hn::StoreU(hn::Add(hn::LoadU(d, field), term), d, field);
        }
        hn::StoreU(sum, d, sums + example * width + i);
        const auto pairs =
            hn::Mul(hn::Set(d, slice.pair_scales[example] / 2), hn::MulSub(sum, sum, squares));
        logit += hn::GetLane(hn::SumOfLanes(d, hn::IfThenElse(LinearLane(d, i), sum, pairs)));
      });
      logits[example] = logit;
    }
  });
}

void ScatterTermGradients(const TermSlice& slice, const float* of_logits, const float* sums,
                          const float* of_pooled, RowGradientParts of_rows) {
  const Term* const terms = slice.terms;
  const float* const rows = slice.rows;
  WithCommonWidths(slice.width, [&](auto width) HWY_ATTR {
    for (size_t example = 0; example < slice.examples(); ++example) {
      const float* const of_fields =
          of_pooled != nullptr ? of_pooled + example * slice.fields * width : nullptr;
      ForEachVector(width, [&](auto d, size_t i) HWY_ATTR {
        const auto sum = hn::LoadU(d, sums + example * width + i);
        const auto of_logit = hn::Set(d, of_logits[example]);
        const auto of_pairs = hn::Set(d, of_logits[example] * slice.pair_scales[example]);
        const auto is_linear = LinearLane(d, i);
        for (size_t t = slice.bounds[example], end = slice.bounds[example + 1]; t < end; ++t) {
          const auto [slot, field, factor] = terms[t];
          const auto weight = hn::Set(d, factor);
          const auto others = hn::NegMulAdd(weight, hn::LoadU(d, rows + slot * width + i), sum);
          auto of_term = hn::IfThenElse(is_linear, of_logit, hn::Mul(of_pairs, others));
          if (of_fields != nullptr)
            of_term = hn::Add(of_term, hn::LoadU(d, of_fields + field * width + i));
          float* const of_row =
              (slot < of_rows.first_high ? of_rows.low + slot * width
                                         : of_rows.high + (slot - of_rows.first_high) * width) +
              i;
          hn::StoreU(hn::MulAdd(weight, of_term, hn::LoadU(d, of_row)), d, of_row);
        }
      });
    }
  });
}

void CountEdgesBelow(std::span<const float> values, const float* edges, uint32_t* counts) {
  const hn::ScalableTag<float> d;
  for (size_t column = 0; column < values.size(); ++column, edges += kEdgesOfAColumn) {
    size_t count = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < kEdgesOfAColumn; i += hn::Lanes(d))
      count += hn::CountTrue(d, hn::Lt(hn::LoadU(d, edges + i), hn::Set(d, values[column])));
    counts[column] = count;
  }
}

// left [rows, depth] times right [depth, columns]. Only the left may be transposed.
struct Product {
  const float* left;
  size_t row_stride;
  size_t depth_stride;
  const float* right;
  size_t rows;
  size_t depth;
  size_t columns;
};

// kVectors vectors of columns, for kRows rows at a time and then for the rest. The sums stay in
// registers, and finish(d, sums, row, column) gets each once.
template <size_t kRows, size_t kVectors, typename Tag, typename Finish>
HWY_INLINE void MultiplyColumns(Tag d, const Product& product, size_t row, size_t column,
                                const Finish& finish) {
  const size_t lanes = hn::Lanes(d);
  for (; row + kRows <= product.rows; row += kRows) {
    hn::Vec<Tag> sums[kRows][kVectors];
    HWY_UNROLL(8)
    for (auto& of_row : sums) {
      HWY_UNROLL(4)
      for (auto& sum : of_row) sum = hn::Zero(d);
    }
    const float* left = product.left + row * product.row_stride;
    const float* right = product.right + column;
    for (size_t k = 0; k < product.depth;
         ++k, left += product.depth_stride, right += product.columns) {
      hn::Vec<Tag> values[kVectors];
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) values[v] = hn::LoadU(d, right + v * lanes);
      HWY_UNROLL(8)
      for (size_t r = 0; r < kRows; ++r) {
        const auto factor = hn::Set(d, left[r * product.row_stride]);
        HWY_UNROLL(4)
        for (size_t v = 0; v < kVectors; ++v)
          sums[r][v] = hn::MulAdd(factor, values[v], sums[r][v]);
      }
    }
    HWY_UNROLL(8)
    for (size_t r = 0; r < kRows; ++r) {
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v) finish(d, sums[r][v], row + r, column + v * lanes);
    }
  }
  if constexpr (kRows > 1) MultiplyColumns<1, kVectors>(d, product, row, column, finish);
}

template <typename Finish>
HWY_INLINE void Multiply(const Product product, const Finish& finish) {
  const hn::ScalableTag<float> wide;
  const size_t lanes = hn::Lanes(wide);
  size_t done = 0;
  // Only AVX-512 has the registers for 24 sums.
  if constexpr (HWY_MAX_BYTES > 32) {
    for (; done + 4 * lanes <= product.columns; done += 4 * lanes)
      MultiplyColumns<6, 4>(wide, product, 0, done, finish);
  }
  for (; done + 2 * lanes <= product.columns; done += 2 * lanes)
    MultiplyColumns<6, 2>(wide, product, 0, done, finish);
  for (; done + lanes <= product.columns; done += lanes)
    MultiplyColumns<8, 1>(wide, product, 0, done, finish);
  for (; done < product.columns; ++done)
    MultiplyColumns<8, 1>(hn::CappedTag<float, 1>(), product, 0, done, finish);
}

void LayerForward(const LayerShape& shape, const float* in, const float* weights, bool rectifies,
                  float* out) {
  const size_t outputs = shape.outputs;
  const float* const bias = weights + shape.inputs * outputs;
  Multiply({in, shape.inputs, 1, weights, shape.examples, shape.inputs, outputs},
           [=](auto d, auto sum, size_t example, size_t i) HWY_ATTR {
             sum = hn::Add(sum, hn::LoadU(d, bias + i));
             hn::StoreU(rectifies ? hn::Max(sum, hn::Zero(d)) : sum, d,
                        out + example * outputs + i);
           });
}

void AddLayerGradient(const LayerShape& shape, const float* in, const float* of_out,
                      float* of_weights) {
  const size_t outputs = shape.outputs;
  Multiply({in, 1, shape.inputs, of_out, shape.inputs, shape.examples, outputs},
           [=](auto d, auto sum, size_t input, size_t i) HWY_ATTR {
             float* const to = of_weights + input * outputs + i;
             hn::StoreU(hn::Add(sum, hn::LoadU(d, to)), d, to);
           });
  float* const of_bias = of_weights + shape.inputs * outputs;
  ForEachVector(outputs, [&](auto d, size_t i) HWY_ATTR {
    auto sum = hn::LoadU(d, of_bias + i);
    for (size_t example = 0; example < shape.examples; ++example)
      sum = hn::Add(sum, hn::LoadU(d, of_out + example * outputs + i));
    hn::StoreU(sum, d, of_bias + i);
  });
}

void LayerBackward(const LayerShape& shape, const float* of_out, const float* transposed,
                   const float* rectified, float* of_in) {
  const size_t inputs = shape.inputs;
  Multiply({of_out, shape.outputs, 1, transposed, shape.examples, shape.outputs, inputs},
           [=](auto d, auto sum, size_t example, size_t i) HWY_ATTR {
             const size_t at = example * inputs + i;
             if (rectified != nullptr)
               sum = hn::IfThenElseZero(hn::Gt(hn::LoadU(d, rectified + at), hn::Zero(d)), sum);
             hn::StoreU(sum, d, of_in + at);
           });
}

// A forward sweep adds the share of each row and the earlier ones, and a backward sweep that of the
// later ones.
void SmoothRows(const Smoothing& smoothing, const float* in, size_t rows, size_t width,
                float* out) {
  ForEachVector(width, [&](auto d, size_t i) HWY_ATTR {
    const auto own = hn::Set(d, smoothing.own);
    const auto shared = hn::Set(d, smoothing.shared);
    const auto decay = hn::Set(d, smoothing.decay);
    auto carried = hn::Zero(d);
    for (size_t row = 0; row < rows; ++row) {
      const auto value = hn::LoadU(d, in + row * width + i);
      carried = hn::MulAdd(decay, carried, value);
      hn::StoreU(hn::MulAdd(shared, carried, hn::Mul(own, value)), d, out + row * width + i);
    }
    carried = hn::Zero(d);
    for (size_t row = rows; row-- > 0;) {
      float* const to = out + row * width + i;
      hn::StoreU(hn::MulAdd(shared, carried, hn::LoadU(d, to)), d, to);
      carried = hn::Mul(decay, hn::Add(carried, hn::LoadU(d, in + row * width + i)));
    }
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(PoolTerms);
HWY_EXPORT(ScatterTermGradients);
HWY_EXPORT(CountEdgesBelow);
HWY_EXPORT(LayerForward);
HWY_EXPORT(AddLayerGradient);
HWY_EXPORT(LayerBackward);
HWY_EXPORT(SmoothRows);

void PoolTerms(const TermSlice& slice, float* logits, float* sums, float* pooled) {
  HWY_DYNAMIC_DISPATCH(PoolTerms)(slice, logits, sums, pooled);
}

void ScatterTermGradients(const TermSlice& slice, const float* of_logits, const float* sums,
                          const float* of_pooled, RowGradientParts of_rows) {
  HWY_DYNAMIC_DISPATCH(ScatterTermGradients)(slice, of_logits, sums, of_pooled, of_rows);
}

void CountEdgesBelow(std::span<const float> values, const float* edges, uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(CountEdgesBelow)(values, edges, counts);
}

void LayerForward(const LayerShape& shape, const float* in, const float* weights, bool rectifies,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(LayerForward)(shape, in, weights, rectifies, out);
}

void AddLayerGradient(const LayerShape& shape, const float* in, const float* of_out,
                      float* of_weights) {
  HWY_DYNAMIC_DISPATCH(AddLayerGradient)(shape, in, of_out, of_weights);
}

void LayerBackward(const LayerShape& shape, const float* of_out, const float* transposed,
                   const float* rectified, float* of_in) {
  HWY_DYNAMIC_DISPATCH(LayerBackward)(shape, of_out, transposed, rectified, of_in);
}

void SmoothRows(const Smoothing& smoothing, const float* in, size_t rows, size_t width,
                float* out) {
  HWY_DYNAMIC_DISPATCH(SmoothRows)(smoothing, in, rows, width, out);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
