#include "worker/federated/privacy/gradient_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/federated/privacy/gradient_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, which it needs.
#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "ps/base/simd-inl.h"
#include "worker/federated/privacy/secrets.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

double SquaredLengthKernel(const float* values, size_t size) {
  // Short runs keep the floats' rounding from growing with the size.
  constexpr size_t kRun = 1024;
  double sum = 0;
  for (size_t first = 0; first < size; first += kRun) {
    sum += Dot(values + first, values + first, std::min(kRun, size - first));
  }
  return sum;
}

// Box and Muller's transform, from 2 x `pairs` random words to as many normal values. `pairs` is a
// multiple of every vector's lanes. Of a pair's bits, 39 go to the radius, for long tails, and 24
// to the angle.
void NormalKernel(const uint32_t* words, size_t pairs, float* normals) {
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const hn::RebindToSigned<decltype(d)> di;
  const auto to_float = [&](auto bits) HWY_ATTR { return hn::ConvertTo(d, hn::BitCast(di, bits)); };
  for (size_t i = 0; i < pairs; i += hn::Lanes(d)) {
    const auto first = hn::LoadU(du, words + i);
    const auto second = hn::LoadU(du, words + pairs + i);
    const auto fine = hn::MulAdd(to_float(hn::And(second, hn::Set(du, 0xFF))), hn::Set(d, 0x1p-39F),
                                 hn::Set(d, 0x1p-40F));
    const auto uniform = hn::MulAdd(to_float(hn::ShiftRight<1>(first)), hn::Set(d, 0x1p-31F), fine);
    const auto radius = hn::Sqrt(hn::Abs(hn::Mul(hn::Set(d, 2), hn::Log(d, uniform))));
    const auto angle = hn::Mul(to_float(hn::ShiftRight<8>(second)),
                               hn::Set(d, std::numbers::pi_v<float> * 0x1p-23F));
    hn::StoreU(hn::Mul(radius, hn::Cos(d, angle)), d, normals + i);
    hn::StoreU(hn::Mul(radius, hn::Sin(d, angle)), d, normals + pairs + i);
  }
}

void AddNoiseKernel(float deviation, float factor, float* values, size_t size) {
  constexpr size_t kPiece = 2048;
  constexpr size_t kLeastPiece = 2 * HWY_MAX_BYTES;
  HWY_ALIGN std::array<uint32_t, kPiece> words;
  HWY_ALIGN std::array<float, kPiece> normals;
  const Secret key = NewSecret();
  for (size_t first = 0; first < size; first += kPiece) {
    const size_t used = std::min(kPiece, size - first);
    const size_t made = hwy::RoundUpTo(used, kLeastPiece);
    ReadStream(key, first, {words.data(), made});
    NormalKernel(words.data(), made / 2, normals.data());
    ForEachVector(used, [&](auto d, size_t i) HWY_ATTR {
      const auto noisy = hn::MulAdd(hn::LoadU(d, &normals[i]), hn::Set(d, deviation),
                                    hn::LoadU(d, values + first + i));
      hn::StoreU(hn::Mul(noisy, hn::Set(d, factor)), d, values + first + i);
    });
  }
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(SquaredLengthKernel);
HWY_EXPORT(AddNoiseKernel);

double SquaredLength(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(SquaredLengthKernel)(values.data(), values.size());
}

void AddNoiseAndScale(float deviation, float factor, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(AddNoiseKernel)(deviation, factor, values.data(), values.size());
}

}  // namespace rowhouse
#endif
