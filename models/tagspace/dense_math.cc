#include "models/tagspace/dense_math.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/tagspace/dense_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

void TanhOfSum(const float* a, const float* b, size_t size, float* out) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Tanh(d, hn::Add(hn::LoadU(d, a + i), hn::LoadU(d, b + i))), d, out + i);
  });
}

void TanhBackward(const float* results, size_t size, float* gradient) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    const auto result = hn::LoadU(d, results + i);
    const auto slope = hn::NegMulAdd(result, result, hn::Set(d, 1));
    hn::StoreU(hn::Mul(slope, hn::LoadU(d, gradient + i)), d, gradient + i);
  });
}

// Takes kRows rows at a time, so that their sums do not wait for each other, and then the rest.
template <size_t kRows = 5>
void MultiplyRows(const float* matrix, size_t rows, size_t columns, const float* vector,
                  float* out) {
  const hn::ScalableTag<float> d;
  const size_t whole = columns - columns % hn::Lanes(d);
  for (; rows >= kRows; rows -= kRows, matrix += kRows * columns, out += kRows) {
    hn::Vec<decltype(d)> sums[kRows];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t i = 0; i < whole; i += hn::Lanes(d)) {
      HWY_UNROLL(5)
      for (size_t row = 0; row < kRows; ++row) {
        const auto weights = hn::LoadU(d, matrix + row * columns + i);
        sums[row] = hn::MulAdd(weights, hn::LoadU(d, vector + i), sums[row]);
      }
    }
    HWY_UNROLL(5)
    for (size_t row = 0; row < kRows; ++row) {
      out[row] = hn::GetLane(hn::SumOfLanes(d, sums[row])) +
                 Dot(matrix + row * columns + whole, vector + whole, columns - whole);
    }
  }
  if constexpr (kRows > 1) MultiplyRows<1>(matrix, rows, columns, vector, out);
}

void MultiplyMatrix(const float* matrix, size_t rows, size_t columns, const float* vector,
                    float* out) {
  MultiplyRows(matrix, rows, columns, vector, out);
}

void CombineRows(const float* matrix, size_t rows, size_t columns, const float* factors,
                 float* out) {
  ForEachVector(columns, [=](auto d, size_t i) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (size_t row = 0; row < rows; ++row) {
      sum = hn::MulAdd(hn::Set(d, factors[row]), hn::LoadU(d, matrix + row * columns + i), sum);
    }
    hn::StoreU(sum, d, out + i);
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(Dot);
HWY_EXPORT(TanhOfSum);
HWY_EXPORT(TanhBackward);
HWY_EXPORT(MultiplyMatrix);
HWY_EXPORT(CombineRows);

float Dot(const float* a, const float* b, size_t size) {
  return HWY_DYNAMIC_DISPATCH(Dot)(a, b, size);
}

float InverseLength(const float* vector, size_t size) {
  constexpr float kLeastSquare = 1e-24F;
  const float square = Dot(vector, vector, size);
  // Not 1 / sqrt(square), which would hide an overflow as 0.
  return square < kLeastSquare ? 0 : std::sqrt(square) / square;
}

void TanhOfSum(const float* a, const float* b, size_t size, float* out) {
  HWY_DYNAMIC_DISPATCH(TanhOfSum)(a, b, size, out);
}

void TanhBackward(const float* results, size_t size, float* gradient) {
  HWY_DYNAMIC_DISPATCH(TanhBackward)(results, size, gradient);
}

void MultiplyMatrix(const float* matrix, size_t rows, size_t columns, const float* vector,
                    float* out) {
  HWY_DYNAMIC_DISPATCH(MultiplyMatrix)(matrix, rows, columns, vector, out);
}

void CombineRows(const float* matrix, size_t rows, size_t columns, const float* factors,
                 float* out) {
  HWY_DYNAMIC_DISPATCH(CombineRows)(matrix, rows, columns, factors, out);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
