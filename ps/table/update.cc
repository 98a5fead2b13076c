#include "ps/table/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/table/update.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "ps/base/simd-inl.h"
#include "ps/table/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

HWY_INLINE void Adagrad(const Optimizer& optimizer, const float* gradient, size_t size,
                        float* weights, float* squares) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const auto g = hn::LoadU(d, gradient + i);
    const auto s = hn::MulAdd(g, g, hn::LoadU(d, squares + i));
    const auto step = hn::Div(g, hn::Add(hn::Sqrt(s), hn::Set(d, optimizer.epsilon)));
    hn::StoreU(s, d, squares + i);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, optimizer.rate), step, hn::LoadU(d, weights + i)), d,
               weights + i);
  });
}

HWY_INLINE void Apply(const Update& update, const float* values, size_t size, float* weights,
                      float* state) {
  if (update.action == Action::kAssign) {
    std::copy_n(values, size, weights);
  } else if (update.action == Action::kAdd) {
    AddScaled(1, values, size, weights);
  } else if (update.optimizer.kind == OptimizerKind::kSgd) {
    AddScaled(-update.optimizer.rate, values, size, weights);
  } else {
    Adagrad(update.optimizer, values, size, weights, state);
  }
}

void UpdateRowsKernel(Update update, float* const* rows, size_t count, const float* values) {
  const size_t width = update.width;
  for (size_t r = 0; r < count; ++r) {
    if (r + kPrefetchAhead < count) PrefetchRow(rows[r + kPrefetchAhead], width);
    Apply(update, values + r * width, width, rows[r], rows[r] + width);
  }
}

void UpdateBlockKernel(Update update, size_t rows, float* weights, float* states,
                       const float* values) {
  Apply(update, values, rows * update.width, weights, states);
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(UpdateRowsKernel);
HWY_EXPORT(UpdateBlockKernel);

size_t StateWidth(const TableSpec& spec) {
  return spec.optimizer.kind == OptimizerKind::kAdagrad ? spec.width : 0;
}

Update::Update(const TableSpec& spec, Action action)
    : action(action), optimizer(spec.optimizer), width(spec.width) {}

void UpdateRows(const Update& update, std::span<float* const> rows, const float* values) {
  HWY_DYNAMIC_DISPATCH(UpdateRowsKernel)(update, rows.data(), rows.size(), values);
}

void UpdateBlock(const Update& update, size_t rows, float* weights, float* states,
                 const float* values) {
  HWY_DYNAMIC_DISPATCH(UpdateBlockKernel)(update, rows, weights, states, values);
}

}  // namespace rowhouse
#endif
