#include "models/export/ranking_math.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/export/ranking_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

constexpr hn::CappedTag<float, 16> kFloats;
using Vector = hn::Vec<decltype(kFloats)>;

void AddMatrixRows(const float* matrix, std::span<const uint32_t> rows, const float* weights,
                   std::span<float> sum) {
  const auto row = [&](size_t i) { return matrix + rows[i] * sum.size(); };
  SumWeightedRows(row, {weights, rows.size()}, sum);
}

HWY_INLINE Vector ToCosine(Vector product, float scale) {
  const Vector cosine = hn::Mul(product, hn::Set(kFloats, scale));
  const Vector number = hn::IfThenElseZero(hn::Eq(cosine, cosine), cosine);
  return hn::Min(hn::Max(number, hn::Set(kFloats, -1)), hn::Set(kFloats, 1));
}

// kTexts texts with three vectors of tags, whose sums all stay in registers.
template <size_t kTexts>
HWY_INLINE void TileCosines(const PanelProduct& product, size_t text, size_t tag) {
  constexpr size_t kVectors = 3;
  const size_t lanes = hn::Lanes(kFloats);
  const float* const vectors = product.vectors + text * product.emb_dim;
  Vector sums[kTexts * kVectors];
  HWY_UNROLL(12)
  for (Vector& sum : sums) sum = hn::Zero(kFloats);
  for (size_t i = 0; i < product.emb_dim; ++i) {
    const float* const tags = product.panel + i * kPanelTags + tag;
    HWY_UNROLL(12)
    for (size_t s = 0; s < kTexts * kVectors; ++s) {
      sums[s] = hn::MulAdd(hn::Set(kFloats, vectors[s / kVectors * product.emb_dim + i]),
                           hn::LoadU(kFloats, tags + s % kVectors * lanes), sums[s]);
    }
  }
  HWY_UNROLL(12)
  for (size_t s = 0; s < kTexts * kVectors; ++s) {
    const size_t row = text + s / kVectors;
    hn::StoreU(ToCosine(sums[s], product.scales[row]), kFloats,
               product.cosines + row * product.stride + tag + s % kVectors * lanes);
  }
}

void PanelCosines(const PanelProduct& product) {
  constexpr size_t kTexts = 4;
  const size_t texts = product.scales.size();
  for (size_t tag = 0; tag < kPanelTags; tag += 3 * hn::Lanes(kFloats)) {
    size_t text = 0;
    for (; text + kTexts <= texts; text += kTexts) TileCosines<kTexts>(product, text, tag);
    for (; text < texts; ++text) TileCosines<1>(product, text, tag);
  }
}

size_t FindAtLeast(std::span<const float> values, size_t first, float bar) {
  for (; first + hn::Lanes(kFloats) <= values.size(); first += hn::Lanes(kFloats)) {
    const auto passing = hn::Ge(hn::LoadU(kFloats, &values[first]), hn::Set(kFloats, bar));
    if (!hn::AllFalse(kFloats, passing)) return first + hn::FindFirstTrue(kFloats, passing);
  }
  while (first < values.size() && values[first] < bar) ++first;
  return first;
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(AddMatrixRows);
HWY_EXPORT(PanelCosines);
HWY_EXPORT(FindAtLeast);

void AddMatrixRows(const float* matrix, std::span<const uint32_t> rows, const float* weights,
                   std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddMatrixRows)(matrix, rows, weights, sum);
}

void PanelCosines(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(PanelCosines)(product); }

size_t FindAtLeast(std::span<const float> values, size_t first, float bar) {
  return HWY_DYNAMIC_DISPATCH(FindAtLeast)(values, first, bar);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
