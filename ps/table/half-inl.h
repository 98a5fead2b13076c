// Between floats and the 16-bit formats, for Highway kernels. Include it after <hwy/highway.h>.
#if defined(PS_TABLE_HALF_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PS_TABLE_HALF_INL_H_
#undef PS_TABLE_HALF_INL_H_
#else
#define PS_TABLE_HALF_INL_H_
#endif

#include <cstdint>
#include <optional>

#include "ps/base/simd-inl.h"
#include "ps/table/spec.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

HWY_INLINE void WidenHalves(Precision precision, const uint16_t* halves, size_t size,
                            float* values) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    using D = decltype(d);
    const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>(), halves + i);
    if (precision == Precision::kFloat16) {
      const auto narrow = hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits);
      hn::StoreU(hn::PromoteTo(d, narrow), d, values + i);
    } else {
      const auto wide = hn::PromoteTo(hn::RebindToUnsigned<D>(), bits);
      hn::StoreU(hn::BitCast(d, hn::ShiftLeft<16>(wide)), d, values + i);
    }
  });
}

// Adds something less than the lowest bit that is kept, and clears the kDropped bits below that.
template <int kDropped, typename D, typename V>
HWY_INLINE auto RoundedBits(D d, V values, float largest, size_t place,
                            std::optional<uint32_t> dice) {
  constexpr uint32_t kDroppedBits = (1U << kDropped) - 1;
  const hn::RebindToUnsigned<D> u;
  const auto bits = hn::BitCast(u, hn::Clamp(values, hn::Set(d, -largest), hn::Set(d, largest)));
  const auto to_even =
      hn::Add(hn::And(hn::ShiftRight<kDropped>(bits), hn::Set(u, 1)), hn::Set(u, kDroppedBits / 2));
  const auto at_random = hn::ShiftRight<32 - kDropped>(hn::Mul(
      hn::Iota(u, dice.value_or(0) + static_cast<uint32_t>(place)), hn::Set(u, 0x9E3779B9)));
  return hn::AndNot(hn::Set(u, kDroppedBits), hn::Add(bits, dice ? at_random : to_even));
}

// Rounds to the nearest or, given random `dice`, up or down with the chances that keep the mean.
HWY_INLINE void NarrowFloats(Precision precision, const float* values, size_t size,
                             uint16_t* halves, std::optional<uint32_t> dice = std::nullopt) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    using D = decltype(d);
    const hn::Rebind<uint16_t, D> h;
    const auto wide = hn::LoadU(d, values + i);
    if (precision == Precision::kFloat16) {
      // Below the least normal number the steps stay as they are just above it, so round there.
      const auto least = hn::Set(d, 0x1p-14F);
      const auto lift = hn::IfThenElseZero(hn::Lt(hn::Abs(wide), least), hn::CopySign(least, wide));
      const auto bits = RoundedBits<13>(d, hn::Add(wide, lift), 65504.0F, i, dice);
      const auto rounded = hn::Sub(hn::BitCast(d, bits), lift);
      const auto narrow = hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), rounded);
      hn::StoreU(hn::BitCast(h, narrow), h, halves + i);
    } else {
      const auto top = hn::ShiftRight<16>(RoundedBits<16>(d, wide, 0x1.FEp127F, i, dice));
      hn::StoreU(hn::DemoteTo(h, hn::BitCast(hn::RebindToSigned<D>(), top)), h, halves + i);
    }
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PS_TABLE_HALF_INL_H_
