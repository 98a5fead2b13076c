#include "worker/federated/privacy/masks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/federated/privacy/masks.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

size_t QuantizeKernel(const float* values, size_t size, float scale, uint32_t* words) {
  size_t kept = 0;
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto value = hn::LoadU(d, values + i);
    const auto limit = hn::Set(d, kLargestQuantized);
    kept += hn::CountTrue(d, hn::Le(hn::Abs(value), limit));
    const auto number = hn::IfThenElseZero(hn::Eq(value, value), value);
    const auto clamped = hn::Clamp(number, hn::Neg(limit), limit);
    hn::StoreU(hn::BitCast(du, hn::NearestInt(hn::Mul(clamped, hn::Set(d, scale)))), du, words + i);
  });
  return size - kept;
}

void ApplyMaskKernel(const uint32_t* mask, bool subtracted, size_t size, uint32_t* words) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto word = hn::LoadU(du, words + i);
    const auto term = hn::LoadU(du, mask + i);
    hn::StoreU(subtracted ? hn::Sub(word, term) : hn::Add(word, term), du, words + i);
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(QuantizeKernel);
HWY_EXPORT(ApplyMaskKernel);

size_t Quantize(std::span<const float> values, float factor, uint32_t* words) {
  return HWY_DYNAMIC_DISPATCH(QuantizeKernel)(values.data(), values.size(), factor * kQuantizeScale,
                                              words);
}

void ApplyMasks(std::span<const MaskStream> masks, std::span<uint32_t> words) {
  const auto apply = HWY_DYNAMIC_DISPATCH(ApplyMaskKernel);
  // A piece of the words meets every mask while both are in the first-level cache.
  alignas(64) std::array<uint32_t, 3072> piece;
  for (size_t first = 0; first < words.size(); first += piece.size()) {
    const size_t size = std::min(piece.size(), words.size() - first);
    for (const MaskStream& mask : masks) {
      ReadStream(mask.seed, first, {piece.data(), size});
      apply(piece.data(), mask.subtracted, size, &words[first]);
    }
  }
}

}  // namespace rowhouse
#endif
