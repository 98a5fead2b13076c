#include "ps/table/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/table/update.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "ps/base/floats.h"
#include "ps/base/hash.h"
#include "ps/base/simd-inl.h"
#include "ps/table/half-inl.h"
#include "ps/table/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// The arrays of one update, all of one size. Where there are two states, the second follows the
// first.
struct Arrays {
  const float* gradient;
  float* weights;
  float* state;
  size_t size;
};

// A result that overflows becomes the largest float, so that no NaN can follow from it.
template <typename D, typename V>
HWY_INLINE V Saturated(D d, V value) {
  return hn::Min(hn::Max(value, hn::Set(d, -FLT_MAX)), hn::Set(d, FLT_MAX));
}

// weights += factor * direction.
HWY_INLINE void Step(float factor, const float* direction, size_t size, float* weights) {
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const auto moved =
        hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, direction + i), hn::LoadU(d, weights + i));
    hn::StoreU(Saturated(d, moved), d, weights + i);
  });
}

// Zeroes the floats of state that are so large that they would freeze their weights or throw them
// far away.
HWY_INLINE void ClearOverflows(float* state, size_t size) {
  constexpr float kOverflowed = 1e30F;
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, state + i);
    const auto sound = hn::Lt(hn::Abs(value), hn::Set(d, kOverflowed));
    if (!hn::AllTrue(d, sound)) hn::StoreU(hn::IfThenElseZero(sound, value), d, state + i);
  });
}

HWY_INLINE void Momentum(const Update& update, Arrays a) {
  ForEachVector(a.size, [&](auto d, size_t i) HWY_ATTR {
    const auto u = hn::MulAdd(hn::Set(d, update.momentum), hn::LoadU(d, a.state + i),
                              hn::LoadU(d, a.gradient + i));
    hn::StoreU(Saturated(d, u), d, a.state + i);
  });
  Step(-update.rate, a.state, a.size, a.weights);
}

// w -= rate direction / (sqrt(squares) + epsilon).
template <typename D, typename V>
HWY_INLINE void AdaptiveStep(const Update& update, D d, V direction, V squares, float* weights) {
  const auto step = hn::Div(direction, hn::Add(hn::Sqrt(squares), hn::Set(d, update.epsilon)));
  const auto moved =
      hn::NegMulAdd(hn::Set(d, update.rate), Saturated(d, step), hn::LoadU(d, weights));
  hn::StoreU(Saturated(d, moved), d, weights);
}

HWY_INLINE void Adagrad(const Update& update, Arrays a) {
  ForEachVector(a.size, [&](auto d, size_t i) HWY_ATTR {
    const auto g = hn::LoadU(d, a.gradient + i);
    const auto s = Saturated(d, hn::MulAdd(g, g, hn::LoadU(d, a.state + i)));
    hn::StoreU(s, d, a.state + i);
    AdaptiveStep(update, d, g, s, a.weights + i);
  });
}

HWY_INLINE void RowwiseAdagrad(const Update& update, Arrays a) {
  const float mean_square = Dot(a.gradient, a.gradient, a.size) / static_cast<float>(a.size);
  *a.state = std::min(FLT_MAX, *a.state + mean_square);
  const float rate = std::min(FLT_MAX, update.rate / (std::sqrt(*a.state) + update.epsilon));
  Step(-rate, a.gradient, a.size, a.weights);
}

HWY_INLINE void Adam(const Update& update, Arrays a) {
  ForEachVector(a.size, [&](auto d, size_t i) HWY_ATTR {
    const auto average = [&](float beta, auto latest, float* mean) HWY_ATTR {
      const auto fresh = hn::Mul(hn::Set(d, 1 - beta), latest);
      const auto moved = Saturated(d, hn::MulAdd(hn::Set(d, beta), hn::LoadU(d, mean), fresh));
      hn::StoreU(moved, d, mean);
      return moved;
    };
    const auto g = hn::LoadU(d, a.gradient + i);
    const auto m = average(update.momentum, g, a.state + i);
    const auto s = average(update.beta2, hn::Mul(g, g), a.state + a.size + i);
    AdaptiveStep(update, d, m, s, a.weights + i);
  });
}

// The states are z, and then the sums of squares.
HWY_INLINE void Ftrl(const Update& update, Arrays a) {
  if (update.rate == 0) return;  // The formula would set every weight to zero.
  ForEachVector(a.size, [&](auto d, size_t i) HWY_ATTR {
    const auto rate = hn::Set(d, update.rate);
    const auto g = hn::LoadU(d, a.gradient + i);
    const auto s_before = hn::LoadU(d, a.state + a.size + i);
    const auto s = Saturated(d, hn::MulAdd(g, g, s_before));
    const auto sigma = Saturated(d, hn::Div(hn::Sub(hn::Sqrt(s), hn::Sqrt(s_before)), rate));
    const auto z_before = Saturated(d, hn::Add(hn::LoadU(d, a.state + i), g));
    const auto z = Saturated(d, hn::NegMulAdd(sigma, hn::LoadU(d, a.weights + i), z_before));
    const auto shrunk = hn::Sub(hn::Abs(z), hn::Set(d, update.l1));
    const auto divisor = hn::Add(hn::Div(hn::Add(hn::Set(d, update.beta), hn::Sqrt(s)), rate),
                                 hn::Set(d, update.l2));
    const auto size = hn::Div(shrunk, hn::Max(divisor, hn::Set(d, FLT_MIN)));
    const auto weight =
        hn::IfThenElseZero(hn::Gt(shrunk, hn::Zero(d)), hn::CopySign(size, hn::Neg(z)));
    hn::StoreU(z, d, a.state + i);
    hn::StoreU(s, d, a.state + a.size + i);
    hn::StoreU(Saturated(d, weight), d, a.weights + i);
  });
}

// The factor that brings a gradient within the clipping length.
HWY_INLINE float ClipFactor(const Update& update, Arrays a) {
  if (update.clip == 0) return 1;
  double squares = Dot(a.gradient, a.gradient, a.size);
  if (std::isinf(squares)) {  // which is just when clipping matters most
    squares = 0;
    for (size_t i = 0; i < a.size; ++i) squares += double{a.gradient[i]} * a.gradient[i];
  }
  return static_cast<float>(std::min(1.0, update.clip / std::sqrt(squares)));
}

// `factor` times the gradient, with the weight decay added, in `room`.
HWY_INLINE const float* Adjusted(const Update& update, float factor, Arrays a, float* room) {
  ForEachVector(a.size, [&](auto d, size_t i) HWY_ATTR {
    const auto g = hn::Mul(hn::Set(d, factor), hn::LoadU(d, a.gradient + i));
    const auto decay = hn::Set(d, update.weight_decay);
    hn::StoreU(Saturated(d, hn::MulAdd(decay, hn::LoadU(d, a.weights + i), g)), d, room + i);
  });
  return room;
}

// Updates one row after another.
class Updater {
 public:
  explicit Updater(const Update& update)
      : update_(update),
        adjusted_(adjusts() ? update.width : 0),
        widened_(update.precision != Precision::kFloat32 ? update.width : 0) {}

  // Whether rows are nothing but floats in a line, to be updated in one go.
  bool ignores_rows() const {
    const OptimizerKind kind = update_.kind;
    const bool is_elementwise = kind == OptimizerKind::kSgd || kind == OptimizerKind::kMomentum ||
                                kind == OptimizerKind::kAdagrad;
    return update_.action != Action::kOptimize || (is_elementwise && !adjusts());
  }

  HWY_INLINE void Apply(Arrays a) {
    if (update_.action == Action::kAssign) return CopyFloats(a.gradient, a.size, a.weights);
    if (update_.action == Action::kAdd) return Step(1, a.gradient, a.size, a.weights);
    if (adjusts()) a.gradient = Adjust(a);
    switch (update_.kind) {
      case OptimizerKind::kSgd:
        return Step(-update_.rate, a.gradient, a.size, a.weights);
      case OptimizerKind::kMomentum:
        return Momentum(update_, a);
      case OptimizerKind::kAdagrad:
        return Adagrad(update_, a);
      case OptimizerKind::kRowwiseAdagrad:
        return RowwiseAdagrad(update_, a);
      case OptimizerKind::kAdam:
        return Adam(update_, a);
      case OptimizerKind::kFtrl:
        return Ftrl(update_, a);
    }
  }

  void ApplyToHalves(Arrays a, uint32_t salt) {
    auto* halves = reinterpret_cast<uint16_t*>(std::exchange(a.weights, widened_.data()));
    WidenHalves(update_.precision, halves, a.size, a.weights);
    Apply(a);
    std::optional<uint32_t> dice;
    if (update_.action != Action::kAssign) dice = Mix(update_.step, salt);
    NarrowFloats(update_.precision, a.weights, a.size, halves, dice);
  }

 private:
  bool adjusts() const { return update_.clip != 0 || update_.weight_decay != 0; }

  // The gradient after clipping and weight decay.
  const float* Adjust(Arrays a) {
    return Adjusted(update_, ClipFactor(update_, a), a, adjusted_.data());
  }

  const Update update_;
  Floats adjusted_;
  Floats widened_;
};

// For 32-bit rows under an optimiser alone: a loop that decides nothing from row to row.
template <typename Rule>
HWY_INLINE void UpdatePlainRows(const Update& update, std::span<const RowTarget> targets,
                                const float* values, const Rule& rule) {
  const RowPrefetcher prefetcher(targets.size(),
                                 (update.width + update.state_floats) * sizeof(float),
                                 [=](size_t i) { return targets[i].row; });
  WithCommonWidths(update.width, [&, update](auto width) HWY_ATTR HWY_FLATTEN {
    for (size_t i = 0; i < targets.size(); ++i) {
      prefetcher.Reached(i);
      float* const row = targets[i].row;
      rule(update, {values + targets[i].values_row * width, row, row + width, width});
    }
  });
}

void UpdateRowsKernel(const Update& update, const RowTarget* targets, size_t count,
                      const float* values) {
  const auto run = [&](const auto& rule) HWY_ATTR {
    UpdatePlainRows(update, {targets, count}, values, rule);
  };
  const bool is_plain = update.action == Action::kOptimize &&
                        update.precision == Precision::kFloat32 && update.clip == 0;
  if (is_plain && update.weight_decay != 0 && update.kind == OptimizerKind::kAdagrad) {
    Floats room(update.width);
    return run([decayed = room.data()](const Update& u, Arrays a) HWY_ATTR {
      a.gradient = Adjusted(u, 1, a, decayed);
      Adagrad(u, a);
    });
  }
  if (is_plain && update.weight_decay == 0) {
    if (update.kind == OptimizerKind::kSgd)
      return run([](const Update& u, Arrays a)
                     HWY_ATTR { Step(-u.rate, a.gradient, a.size, a.weights); });
    if (update.kind == OptimizerKind::kAdagrad)
      return run([](const Update& u, Arrays a) HWY_ATTR { Adagrad(u, a); });
    if (update.kind == OptimizerKind::kRowwiseAdagrad)
      return run([](const Update& u, Arrays a) HWY_ATTR { RowwiseAdagrad(u, a); });
  }
  Updater updater(update);
  const size_t width = update.width;
  const size_t weight_floats = update.weight_floats;
  const size_t row_floats = weight_floats + update.state_floats;
  const bool halves = update.precision != Precision::kFloat32;
  const RowPrefetcher prefetcher(count, row_floats * sizeof(float),
                                 [=](size_t i) { return targets[i].row; });
  for (size_t i = 0; i < count; ++i) {
    prefetcher.Reached(i);
    const auto [row, values_row, salt] = targets[i];
    const Arrays arrays{values + values_row * width, row, row + weight_floats, width};
    halves ? updater.ApplyToHalves(arrays, salt) : updater.Apply(arrays);
    if (update.action == Action::kAssign) ClearOverflows(arrays.state, update.state_floats);
  }
}

void UpdateBlockKernel(const Update& update, size_t rows, float* weights, float* states,
                       const float* values) {
  Updater updater(update);
  if (update.action == Action::kAssign) ClearOverflows(states, rows * update.state_floats);
  const size_t size = updater.ignores_rows() ? rows * update.width : update.width;
  for (size_t i = 0; i < rows * update.width; i += size, states += update.state_floats) {
    updater.Apply({values + i, weights + i, states, size});
  }
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {
namespace {

double RateFactor(const Schedule& schedule, uint64_t step) {
  const auto share = [](uint64_t part, uint64_t whole) {
    return std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
  };
  double factor = 1;
  if (schedule.warmup_steps != 0) factor *= share(step + 1, schedule.warmup_steps);
  if (schedule.decay_steps != 0) factor *= 1 - share(step, schedule.decay_steps);
  for (const uint64_t drop : schedule.drop_steps) factor /= step >= drop ? 10 : 1;
  return factor;
}

}  // namespace

HWY_EXPORT(UpdateRowsKernel);
HWY_EXPORT(UpdateBlockKernel);

std::vector<const char*> OptimizerNames() {
  return {"sgd", "momentum", "adagrad", "rowwise_adagrad", "adam", "ftrl"};
}

size_t WeightFloats(const TableSpec& spec) {
  return spec.precision == Precision::kFloat32 ? spec.width : (spec.width + 1) / 2;
}

size_t StateFloats(const TableSpec& spec) {
  switch (spec.optimizer.kind) {
    case OptimizerKind::kSgd:
      return 0;
    case OptimizerKind::kRowwiseAdagrad:
      return 1;
    case OptimizerKind::kAdam:
    case OptimizerKind::kFtrl:
      return size_t{2} * spec.width;
    default:
      return spec.width;
  }
}

size_t SquareFloats(const TableSpec& spec) {
  return spec.optimizer.kind == OptimizerKind::kMomentum
             ? 0
             : std::min<size_t>(StateFloats(spec), spec.width);
}

Update::Update(const TableSpec& spec, Action action, uint64_t step, std::optional<float> base_rate)
    : action(action),
      kind(spec.optimizer.kind),
      precision(spec.precision),
      step(step),
      width(spec.width),
      weight_floats(WeightFloats(spec)),
      state_floats(StateFloats(spec)),
      rate(static_cast<float>(base_rate.value_or(spec.optimizer.rate) *
                              RateFactor(spec.optimizer.schedule, step))),
      epsilon(spec.optimizer.epsilon),
      momentum(spec.optimizer.momentum),
      beta2(spec.optimizer.beta2),
      clip(spec.optimizer.clip),
      weight_decay(spec.optimizer.weight_decay),
      l1(spec.optimizer.l1),
      l2(spec.optimizer.l2),
      beta(spec.optimizer.beta) {
  if (kind != OptimizerKind::kAdam) return;
  // Dividing m by c1 and s by c2 is the same as scaling the rate and epsilon.
  const auto t = static_cast<double>(step + 1);
  const double c1 = 1 - std::pow(momentum, t);
  const double root_c2 = std::sqrt(1 - std::pow(beta2, t));
  rate = static_cast<float>(std::min<double>(FLT_MAX, rate * root_c2 / c1));
  epsilon = static_cast<float>(epsilon * root_c2);
}

void UpdateRows(const Update& update, std::span<const RowTarget> targets, const float* values) {
  HWY_DYNAMIC_DISPATCH(UpdateRowsKernel)(update, targets.data(), targets.size(), values);
}

void UpdateBlock(const Update& update, size_t rows, float* weights, float* states,
                 const float* values) {
  HWY_DYNAMIC_DISPATCH(UpdateBlockKernel)(update, rows, weights, states, values);
}

}  // namespace rowhouse
#endif
