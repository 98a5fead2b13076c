#include "models/logit_math.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/logit_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// Beyond this, an exponential overflows, or is so small that products with it are slow.
constexpr float kLargestExponent = 30;

float Largest(std::span<const float> values) {
  const hn::ScalableTag<float> d;
  auto most = hn::Set(d, values[0]);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d))
    most = hn::Max(most, hn::LoadU(d, &values[i]));
  float largest = hn::GetLane(hn::MaxOfLanes(d, most));
  for (; i < values.size(); ++i) largest = std::max(largest, values[i]);
  return largest;
}

// Each value becomes exp(scale x value + offset). The last few go through a whole vector too, as
// the exponential is long.
void Exponentials(float scale, float offset, std::span<float> values) {
  const hn::ScalableTag<float> d;
  const auto apply = [&](float* at) HWY_ATTR {
    const auto exponent = hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, at), hn::Set(d, offset));
    const auto bound = hn::Set(d, kLargestExponent);
    hn::StoreU(hn::Exp(d, hn::Min(hn::Max(exponent, hn::Neg(bound)), bound)), d, at);
  };
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) apply(&values[i]);
  float rest[HWY_MAX_BYTES / sizeof(float)] = {};
  std::ranges::copy(values.subspan(i), rest);
  apply(rest);
  std::copy_n(rest, values.size() - i, values.data() + i);
}

void Sigmoids(float scale, float offset, std::span<float> values) {
  Exponentials(-scale, -offset, values);
  ForEachVector(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    hn::StoreU(hn::Div(one, hn::Add(one, hn::LoadU(d, &values[i]))), d, &values[i]);
  });
}

void ScaledSoftmax(float scale, std::span<float> values) {
  Exponentials(scale, -scale * Largest(values), values);
  double total = 0;
  for (const float value : values) total += value;
  ForEachVector(values.size(), [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Div(hn::LoadU(d, &values[i]), hn::Set(d, static_cast<float>(total))), d,
               &values[i]);
  });
}

void ZeroNegatives(std::span<float> values) {
  ForEachVector(values.size(), [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Max(hn::LoadU(d, &values[i]), hn::Zero(d)), d, &values[i]);
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(Largest);
HWY_EXPORT(Sigmoids);
HWY_EXPORT(ScaledSoftmax);
HWY_EXPORT(ZeroNegatives);

float Largest(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(Largest)(values); }

void Sigmoids(float scale, float offset, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(Sigmoids)(scale, offset, values);
}

void ScaledSoftmax(float scale, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(ScaledSoftmax)(scale, values);
}

void ZeroNegatives(std::span<float> values) { HWY_DYNAMIC_DISPATCH(ZeroNegatives)(values); }

}  // namespace rowhouse
#endif  // HWY_ONCE
