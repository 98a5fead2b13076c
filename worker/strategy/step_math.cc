#include "worker/strategy/step_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/strategy/step_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <bit>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

void AccelerateKernel(float momentum, float weight_decay, const float* gradient, size_t size,
                      const float* weights, float* velocity, float* error) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    auto u =
        hn::MulAdd(hn::Set(d, momentum), hn::LoadU(d, velocity + i), hn::LoadU(d, gradient + i));
    if (weight_decay != 0) u = hn::MulAdd(hn::Set(d, weight_decay), hn::LoadU(d, weights + i), u);
    hn::StoreU(u, d, velocity + i);
    if (error != nullptr) hn::StoreU(hn::Add(u, hn::LoadU(d, error + i)), d, error + i);
  });
}

void BlendKernel(float keep, float take, const float* other, size_t size, float* own) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const auto kept = hn::Mul(hn::Set(d, keep), hn::LoadU(d, own + i));
    hn::StoreU(hn::MulAdd(hn::Set(d, take), hn::LoadU(d, other + i), kept), d, own + i);
  });
}

void FindLargeKernel(const float* values, size_t size, float bound,
                     std::vector<uint32_t>& indices) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Ge(hn::Abs(hn::LoadU(d, values + i)), hn::Set(d, bound)),
                      reinterpret_cast<uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) indices.push_back(i + std::countr_zero(bits));
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(AccelerateKernel);
HWY_EXPORT(BlendKernel);
HWY_EXPORT(FindLargeKernel);

void Accelerate(float momentum, float weight_decay, std::span<const float> gradient,
                const float* weights, float* velocity, std::span<float> error) {
  HWY_DYNAMIC_DISPATCH(AccelerateKernel)
  (momentum, weight_decay, gradient.data(), gradient.size(), weights, velocity,
   error.empty() ? nullptr : error.data());
}

void Blend(float keep, float take, std::span<const float> other, float* own) {
  HWY_DYNAMIC_DISPATCH(BlendKernel)(keep, take, other.data(), other.size(), own);
}

void FindLarge(std::span<const float> values, float bound, std::vector<uint32_t>& indices) {
  HWY_DYNAMIC_DISPATCH(FindLargeKernel)(values.data(), values.size(), bound, indices);
}

}  // namespace rowhouse
#endif
