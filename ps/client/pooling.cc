#include "ps/client/pooling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/client/pooling.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/simd-inl.h"
#include "ps/table/checks.h"
#include "ps/table/vector_math.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// Calls visit(bag, first, end, factor) for each bag, whose key i counts factor(i) times.
template <typename Visitor>
HWY_INLINE void ForEachBag(const Bags& bags, const Visitor& visit) {
  const std::span<const uint64_t> offsets = bags.offsets;
  const float* const weights = bags.weights.empty() ? nullptr : bags.weights.data();
  const size_t keys = bags.keys.size();
  const bool means = bags.pooling == Pooling::kMean;
  for (size_t bag = 0, first = 0; bag < (offsets.empty() ? keys : offsets.size()); ++bag) {
    size_t end = bag + 1;
    if (!offsets.empty()) end = end < offsets.size() ? offsets[end] : keys;
    const float share = means && end > first ? 1 / static_cast<float>(end - first) : 1;
    visit(bag, first, end,
          [=](size_t i) { return weights != nullptr ? weights[i] * share : share; });
    first = end;
  }
}

bool NeverDescendKernel(const uint64_t* offsets, size_t count) {
  const hn::ScalableTag<uint64_t> d;
  size_t i = 1;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    if (!hn::AllFalse(d, hn::Lt(hn::LoadU(d, offsets + i), hn::LoadU(d, offsets + i - 1))))
      return false;
  }
  return std::is_sorted(offsets + i - 1, offsets + count);
}

void PoolRowsKernel(const Bags& bags, const uint32_t* indices, size_t width, const float* rows,
                    float* pooled) {
  WithCommonWidths(width, [&](auto size) HWY_ATTR {
    ForEachBag(bags, [=](size_t bag, size_t first, size_t end, auto factor) HWY_ATTR {
      ForEachVector(size, [&](auto d, size_t column) HWY_ATTR {
        auto sum = hn::Zero(d);
        for (size_t i = first; i < end; ++i)
          sum = hn::MulAdd(hn::Set(d, factor(i)), hn::LoadU(d, rows + indices[i] * size + column),
                           sum);
        hn::StoreU(sum, d, pooled + bag * size + column);
      });
    });
  });
}

void SumGradientsKernel(const Bags& bags, const uint32_t* indices, size_t width,
                        const float* gradients, float* sums) {
  WithCommonWidths(width, [&](auto size) HWY_ATTR {
    ForEachBag(bags, [=](size_t bag, size_t first, size_t end, auto factor) HWY_ATTR {
      for (size_t i = first; i < end; ++i)
        AddScaled(factor(i), gradients + bag * size, size, sums + indices[i] * size);
    });
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(NeverDescendKernel);
HWY_EXPORT(PoolRowsKernel);
HWY_EXPORT(SumGradientsKernel);

void CheckOffsets(const TableSpec& table, std::span<const uint64_t> offsets, size_t keys) {
  if (offsets.empty()) return;
  if (offsets[0] == 0 && offsets.back() <= keys &&
      HWY_DYNAMIC_DISPATCH(NeverDescendKernel)(offsets.data(), offsets.size()))
    return;
  size_t wrong = offsets[0] == 0 ? 1 : 0;
  while (wrong > 0 && offsets[wrong] >= offsets[wrong - 1] && offsets[wrong] <= keys) ++wrong;
  Fail<InputError>(
      "table {}: offset {} is {}; offsets must start at 0, never descend, and not pass the {} keys",
      Quote(table.name), wrong, static_cast<int64_t>(offsets[wrong]), keys);
}

void CheckBags(const TableSpec& table, const Bags& bags, size_t floats) {
  CheckKeys(table, bags.keys);
  CheckOffsets(table, bags.offsets, bags.keys.size());
  if (bags.pooling > Pooling::kMean)
    Fail<InputError>("unknown pooling {}", static_cast<int>(bags.pooling));
  if (!bags.weights.empty() &&
      (bags.weights.size() != bags.keys.size() || !AllFinite(bags.weights))) {
    Fail<InputError>("table {}: give a finite weight for each of the {} keys, or none",
                     Quote(table.name), bags.keys.size());
  }
  if (!bags.offsets.empty()) CheckSparse(table, "pooled");
  if (table.kind == TableKind::kDense) return CheckValueCount(table, table.rows, floats);
  CheckValueCount(table, bags.offsets.empty() ? bags.keys.size() : bags.offsets.size(), floats);
}

void PoolRows(const Bags& bags, const uint32_t* indices, size_t width, const float* rows,
              float* pooled) {
  HWY_DYNAMIC_DISPATCH(PoolRowsKernel)(bags, indices, width, rows, pooled);
}

void SumGradients(const Bags& bags, const uint32_t* indices, size_t width, const float* gradients,
                  float* sums) {
  HWY_DYNAMIC_DISPATCH(SumGradientsKernel)(bags, indices, width, gradients, sums);
}

}  // namespace rowhouse
#endif
