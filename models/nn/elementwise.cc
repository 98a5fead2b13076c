#include "models/nn/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/nn/elementwise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

void ScalePixels(const uint8_t* pixels, size_t size, float* out) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    const hn::Rebind<int32_t, decltype(d)> integers;
    const auto values = hn::ConvertTo(d, hn::PromoteTo(integers, hn::LoadU(bytes, pixels + i)));
    hn::StoreU(hn::Div(values, hn::Set(d, 255)), d, out + i);
  });
}

void Rectify(size_t size, float* values) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(value, hn::Zero(d)), value), d, values + i);
  });
}

void AddAndRectify(const float* others, size_t size, float* values) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    const auto sum = hn::Add(hn::LoadU(d, values + i), hn::LoadU(d, others + i));
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(d)), sum), d, values + i);
  });
}

void RectifyBackward(const float* results, size_t size, float* gradient) {
  ForEachVector(size, [=](auto d, size_t i) HWY_ATTR {
    const auto is_zero = hn::Eq(hn::LoadU(d, results + i), hn::Zero(d));
    hn::StoreU(hn::IfThenZeroElse(is_zero, hn::LoadU(d, gradient + i)), d, gradient + i);
  });
}

double SquaredLength(const float* values, size_t size) {
  size_t i = 0;
  double sum = 0;
#if HWY_HAVE_FLOAT64
  const hn::ScalableTag<double> d;
  auto sums = hn::Zero(d);
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    const auto value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, decltype(d)>(), values + i));
    sums = hn::MulAdd(value, value, sums);
  }
  sum = hn::GetLane(hn::SumOfLanes(d, sums));
#endif
  for (; i < size; ++i) sum += static_cast<double>(values[i]) * values[i];
  return sum;
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(ScalePixels);
HWY_EXPORT(Rectify);
HWY_EXPORT(AddAndRectify);
HWY_EXPORT(RectifyBackward);
HWY_EXPORT(SquaredLength);

void ScalePixels(const uint8_t* pixels, size_t size, float* out) {
  HWY_DYNAMIC_DISPATCH(ScalePixels)(pixels, size, out);
}

void Rectify(size_t size, float* values) { HWY_DYNAMIC_DISPATCH(Rectify)(size, values); }

void AddAndRectify(const float* others, size_t size, float* values) {
  HWY_DYNAMIC_DISPATCH(AddAndRectify)(others, size, values);
}

void RectifyBackward(const float* results, size_t size, float* gradient) {
  HWY_DYNAMIC_DISPATCH(RectifyBackward)(results, size, gradient);
}

double SquaredLength(const float* values, size_t size) {
  return HWY_DYNAMIC_DISPATCH(SquaredLength)(values, size);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
