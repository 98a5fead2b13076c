#include "ps/table/vector_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/table/vector_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ps/base/simd-inl.h"
#include "ps/table/half-inl.h"
#include "ps/table/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

bool AllWithinKernel(const float* values, size_t size, float largest) {
  // As integers, magnitudes keep their order, and a NaN is above them all.
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> di;
  const size_t lanes = hn::Lanes(d);
  const auto magnitude = [&](size_t i) HWY_ATTR {
    return hn::BitCast(di, hn::Abs(hn::LoadU(d, values + i)));
  };
  auto most = hn::Zero(di);
  size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes) {
    most = hn::Max(most, hn::Max(magnitude(i), magnitude(i + lanes)));
  }
  bool within = hn::AllFalse(di, hn::Gt(most, hn::BitCast(di, hn::Set(d, largest))));
  for (; i < size; ++i) within &= std::abs(values[i]) <= largest;
  return within;
}

void AccumulateKernel(float factor, const float* values, size_t size, float* sums) {
  AddScaled(factor, values, size, sums);
}

void AccumulateRowsKernel(float factor, const float* values, size_t width, const uint32_t* indices,
                          size_t rows, float* sums) {
  for (size_t r = 0; r < rows; ++r) {
    AddScaled(factor, values + r * width, width, sums + indices[r] * width);
  }
}

void GatherRowsKernel(Precision precision, const float* const* rows, size_t count, size_t width,
                      float* values) {
  const bool halves = precision != Precision::kFloat32;
  const size_t row_bytes = width * (halves ? sizeof(uint16_t) : sizeof(float));
  const RowPrefetcher prefetcher(count, row_bytes, [=](size_t r) { return rows[r]; });
  for (size_t r = 0; r < count; ++r, values += width) {
    prefetcher.Reached(r);
    if (rows[r] == nullptr) continue;
    if (halves) {
      WidenHalves(precision, reinterpret_cast<const uint16_t*>(rows[r]), width, values);
    } else {
      CopyFloats(rows[r], width, values);
    }
  }
}

void NarrowKernel(Precision precision, const float* values, size_t size, uint16_t* halves) {
  NarrowFloats(precision, values, size, halves);
}

void WidenKernel(Precision precision, const uint16_t* halves, size_t size, float* values) {
  WidenHalves(precision, halves, size, values);
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(AllWithinKernel);
HWY_EXPORT(AccumulateKernel);
HWY_EXPORT(AccumulateRowsKernel);
HWY_EXPORT(GatherRowsKernel);
HWY_EXPORT(NarrowKernel);
HWY_EXPORT(WidenKernel);

bool AllWithin(std::span<const float> values, float largest) {
  return HWY_DYNAMIC_DISPATCH(AllWithinKernel)(values.data(), values.size(), largest);
}

void Accumulate(float factor, std::span<const float> values, float* sums) {
  HWY_DYNAMIC_DISPATCH(AccumulateKernel)(factor, values.data(), values.size(), sums);
}

void AccumulateRows(float factor, const float* values, size_t width,
                    std::span<const uint32_t> indices, float* sums) {
  HWY_DYNAMIC_DISPATCH(AccumulateRowsKernel)
  (factor, values, width, indices.data(), indices.size(), sums);
}

void GatherRows(Precision precision, std::span<const float* const> rows, size_t width,
                float* values) {
  HWY_DYNAMIC_DISPATCH(GatherRowsKernel)(precision, rows.data(), rows.size(), width, values);
}

void Narrow(Precision precision, std::span<const float> values, uint16_t* halves) {
  HWY_DYNAMIC_DISPATCH(NarrowKernel)(precision, values.data(), values.size(), halves);
}

void Widen(Precision precision, std::span<const uint16_t> halves, float* values) {
  HWY_DYNAMIC_DISPATCH(WidenKernel)(precision, halves.data(), halves.size(), values);
}

void RoundTo(Precision precision, std::span<float> values) {
  if (precision == Precision::kFloat32) return;
  std::array<uint16_t, 256> halves;
  for (size_t first = 0; first < values.size(); first += halves.size()) {
    const size_t size = std::min(halves.size(), values.size() - first);
    Narrow(precision, values.subspan(first, size), halves.data());
    Widen(precision, {halves.data(), size}, &values[first]);
  }
}

}  // namespace rowhouse
#endif
