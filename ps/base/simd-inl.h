// Loops for Highway kernels. Include it after <hwy/highway.h>; it is compiled once for each
// instruction set, hence the toggling guard.
#if defined(PS_BASE_SIMD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PS_BASE_SIMD_INL_H_
#undef PS_BASE_SIMD_INL_H_
#else
#define PS_BASE_SIMD_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <span>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Covers [0, size) with calls of body(d, i), each for Lanes(d) floats from i: whole vectors, then
// narrower ones. Nothing past `size` is touched, and every element meets the same operations, so
// an element-wise result does not depend on how an array is cut.
template <typename Body>
HWY_INLINE void ForEachVector(size_t size, const Body& body) {
  size_t i = 0;
  const auto cover = [&](auto d) HWY_ATTR {
    for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) body(d, i);
  };
  cover(hn::ScalableTag<float>());
  if (i == size) return;
  if constexpr (HWY_MAX_BYTES > 32) cover(hn::CappedTag<float, 8>());
  if constexpr (HWY_MAX_BYTES > 16) cover(hn::CappedTag<float, 4>());
  if constexpr (HWY_MAX_BYTES > 8) cover(hn::CappedTag<float, 2>());
  cover(hn::CappedTag<float, 1>());
}

// Calls body(width). For the commonest widths of a row that is a constant, so that short loops
// unroll.
template <typename Body>
HWY_INLINE void WithCommonWidths(size_t width, const Body& body) {
  if (width == 16) return body(std::integral_constant<size_t, 16>());
  if (width == 32) return body(std::integral_constant<size_t, 32>());
  body(width);
}

// The sum of a[i] * b[i].
HWY_INLINE float Dot(const float* a, const float* b, size_t size) {
  const hn::ScalableTag<float> d;
  auto sums = hn::Zero(d);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    sums = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), sums);
  }
  float sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

HWY_INLINE void CopyFloats(const float* from, size_t size, float* to) {
  ForEachVector(size,
                [&](auto d, size_t i) HWY_ATTR { hn::StoreU(hn::LoadU(d, from + i), d, to + i); });
}

// to[i] += factor * from[i].
HWY_INLINE void AddScaled(float factor, const float* from, size_t size, float* to) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, from + i), hn::LoadU(d, to + i)), d,
               to + i);
  });
}

// sum += weights[r] * row(r), for each r. The sums stay in registers while the rows go by.
template <typename RowFinder>
HWY_INLINE void SumWeightedRows(const RowFinder& row, std::span<const float> weights,
                                std::span<float> sum) {
  // Four vectors at a time, so that neither the sums nor the cache misses wait for each other.
  const hn::ScalableTag<float> wide;
  const size_t lanes = hn::Lanes(wide);
  size_t done = 0;
  for (; done + 4 * lanes <= sum.size(); done += 4 * lanes) {
    hn::Vec<decltype(wide)> totals[4];
    HWY_UNROLL(4)
    for (size_t v = 0; v < 4; ++v) totals[v] = hn::LoadU(wide, &sum[done + v * lanes]);
    for (size_t r = 0; r < weights.size(); ++r) {
      const float* const values = row(r) + done;
      HWY_UNROLL(4)
      for (size_t v = 0; v < 4; ++v)
        totals[v] =
            hn::MulAdd(hn::Set(wide, weights[r]), hn::LoadU(wide, values + v * lanes), totals[v]);
    }
    HWY_UNROLL(4)
    for (size_t v = 0; v < 4; ++v) hn::StoreU(totals[v], wide, &sum[done + v * lanes]);
  }
  ForEachVector(sum.size() - done, [&](auto d, size_t i) HWY_ATTR {
    auto total = hn::LoadU(d, &sum[done + i]);
    for (size_t r = 0; r < weights.size(); ++r)
      total = hn::MulAdd(hn::Set(d, weights[r]), hn::LoadU(d, row(r) + done + i), total);
    hn::StoreU(total, d, &sum[done + i]);
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PS_BASE_SIMD_INL_H_
