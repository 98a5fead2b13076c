#include "ps/table/vector_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/table/vector_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cmath>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

bool AllFiniteKernel(const float* values, size_t size) {
  // x - x has no bit set for a finite x, and is NaN for any other.
  const hn::ScalableTag<float> d;
  const size_t lanes = hn::Lanes(d);
  auto bits = hn::Zero(d);
  size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes) {
    const auto a = hn::LoadU(d, values + i);
    const auto b = hn::LoadU(d, values + i + lanes);
    bits = hn::Or(bits, hn::Or(hn::Sub(a, a), hn::Sub(b, b)));
  }
  bool finite = hn::AllTrue(d, hn::Eq(bits, hn::Zero(d)));
  for (; i < size; ++i) finite &= std::isfinite(values[i]);
  return finite;
}

void AccumulateKernel(float factor, const float* values, size_t size, float* sums) {
  AddScaled(factor, values, size, sums);
}

void AccumulateRowsKernel(float factor, const float* values, size_t width, const uint32_t* places,
                          size_t rows, float* sums) {
  for (size_t r = 0; r < rows; ++r) {
    AddScaled(factor, values + r * width, width, sums + places[r] * width);
  }
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(AllFiniteKernel);
HWY_EXPORT(AccumulateKernel);
HWY_EXPORT(AccumulateRowsKernel);

bool AllFinite(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(AllFiniteKernel)(values.data(), values.size());
}

void Accumulate(float factor, std::span<const float> values, float* sums) {
  HWY_DYNAMIC_DISPATCH(AccumulateKernel)(factor, values.data(), values.size(), sums);
}

void AccumulateRows(float factor, const float* values, size_t width,
                    std::span<const uint32_t> places, float* sums) {
  HWY_DYNAMIC_DISPATCH(AccumulateRowsKernel)
  (factor, values, width, places.data(), places.size(), sums);
}

}  // namespace rowhouse
#endif
