#include "models/tagspace/bag_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/tagspace/bag_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

void AddRowsKernel(std::span<const float* const> rows, Ids slots, std::span<float> sum) {
  ForEachVector(sum.size(), [&](auto d, size_t i) HWY_ATTR {
    auto total = hn::LoadU(d, &sum[i]);
    for (const uint32_t slot : slots) total = hn::Add(total, hn::LoadU(d, rows[slot] + i));
    hn::StoreU(total, d, &sum[i]);
  });
}

void AddToRowsKernel(std::span<const float> vector, Ids places, float* matrix) {
  for (const uint32_t place : places) {
    AddScaled(1, vector.data(), vector.size(), matrix + place * vector.size());
  }
}

void AddWeightedRowsKernel(std::span<const float* const> rows, Ids slots, const float* weights,
                           std::span<float> sum) {
  const auto row = [&](size_t i) { return rows[slots[i]]; };
  SumWeightedRows(row, {weights, slots.size()}, sum);
}

void AddWeightedToRowsKernel(std::span<const float> vector, Ids places, const float* weights,
                             float* matrix) {
  for (size_t i = 0; i < places.size(); ++i)
    AddScaled(weights[i], vector.data(), vector.size(), matrix + places[i] * vector.size());
}

void MultiplyKernel(float factor, std::span<float> values) {
  ForEachVector(values.size(), [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::Set(d, factor), hn::LoadU(d, &values[i])), d, &values[i]);
  });
}

uint32_t ArgMaxKernel(std::span<const float> values) {
  const hn::ScalableTag<float> d;
  const size_t whole = values.size() / hn::Lanes(d) * hn::Lanes(d);
  auto maxima = hn::Set(d, -INFINITY);
  for (size_t i = 0; i < whole; i += hn::Lanes(d))
    maxima = hn::Max(maxima, hn::LoadU(d, &values[i]));
  float largest = hn::GetLane(hn::MaxOfLanes(d, maxima));
  for (const float value : values.subspan(whole)) largest = std::max(largest, value);
  for (size_t i = 0; i < whole; i += hn::Lanes(d)) {
    const intptr_t lane =
        hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, &values[i]), hn::Set(d, largest)));
    if (lane >= 0) return i + lane;
  }
  // With NaNs among the values, none may equal the largest.
  const auto rest = values.subspan(whole);
  return std::min<size_t>(whole + (std::ranges::find(rest, largest) - rest.begin()),
                          values.size() - 1);
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(AddRowsKernel);
HWY_EXPORT(AddToRowsKernel);
HWY_EXPORT(AddWeightedRowsKernel);
HWY_EXPORT(AddWeightedToRowsKernel);
HWY_EXPORT(MultiplyKernel);
HWY_EXPORT(ArgMaxKernel);

void AddRows(std::span<const float* const> rows, Ids slots, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddRowsKernel)(rows, slots, sum);
}

void AddToRows(std::span<const float> vector, Ids places, float* matrix) {
  HWY_DYNAMIC_DISPATCH(AddToRowsKernel)(vector, places, matrix);
}

void AddWeightedRows(std::span<const float* const> rows, Ids slots, const float* weights,
                     std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddWeightedRowsKernel)(rows, slots, weights, sum);
}

void AddWeightedToRows(std::span<const float> vector, Ids places, const float* weights,
                       float* matrix) {
  HWY_DYNAMIC_DISPATCH(AddWeightedToRowsKernel)(vector, places, weights, matrix);
}

void Multiply(float factor, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(factor, values);
}

uint32_t ArgMax(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(ArgMaxKernel)(values);
}

}  // namespace rowhouse
#endif
