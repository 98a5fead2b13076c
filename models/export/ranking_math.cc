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

void AddMatrixRows(const float* matrix, size_t width, std::span<const uint32_t> rows, float* sum) {
  // Four vectors at a time, so that neither the sums nor the cache misses wait for each other.
  const size_t lanes = hn::Lanes(kFloats);
  size_t done = 0;
  for (; done + 4 * lanes <= width; done += 4 * lanes) {
    Vector totals[4];
    HWY_UNROLL(4)
    for (size_t v = 0; v < 4; ++v) totals[v] = hn::LoadU(kFloats, sum + done + v * lanes);
    for (const uint32_t row : rows) {
      HWY_UNROLL(4)
      for (size_t v = 0; v < 4; ++v) {
        totals[v] = hn::Add(totals[v], hn::LoadU(kFloats, matrix + row * width + done + v * lanes));
      }
    }
    HWY_UNROLL(4)
    for (size_t v = 0; v < 4; ++v) hn::StoreU(totals[v], kFloats, sum + done + v * lanes);
  }
  ForEachVector(width - done, [=](auto d, size_t i) HWY_ATTR {
    auto total = hn::LoadU(d, sum + done + i);
    for (const uint32_t row : rows) {
      total = hn::Add(total, hn::LoadU(d, matrix + row * width + done + i));
    }
    hn::StoreU(total, d, sum + done + i);
  });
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

float Largest(std::span<const float> values) {
  Vector most = hn::Set(kFloats, values[0]);
  size_t i = 0;
  for (; i + hn::Lanes(kFloats) <= values.size(); i += hn::Lanes(kFloats)) {
    most = hn::Max(most, hn::LoadU(kFloats, &values[i]));
  }
  float largest = hn::GetLane(hn::MaxOfLanes(kFloats, most));
  for (; i < values.size(); ++i) largest = std::max(largest, values[i]);
  return largest;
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
HWY_EXPORT(Largest);
HWY_EXPORT(FindAtLeast);

void AddMatrixRows(const float* matrix, size_t width, std::span<const uint32_t> rows, float* sum) {
  HWY_DYNAMIC_DISPATCH(AddMatrixRows)(matrix, width, rows, sum);
}

void PanelCosines(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(PanelCosines)(product); }

float Largest(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(Largest)(values); }

size_t FindAtLeast(std::span<const float> values, size_t first, float bar) {
  return HWY_DYNAMIC_DISPATCH(FindAtLeast)(values, first, bar);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
