#include "models/tagspace/conv_backward.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/tagspace/conv_backward.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {
namespace {

// A run of a filter's columns, held in kVectors registers. So that no width needs masks or a scalar
// tail, the last vector ends where the run ends and may overlap the one before. Lanes that overlap
// hold equal values, as all vectors are loaded before any is stored.
template <typename D, size_t kVectors>
struct Strip {
  static constexpr size_t kLanes = hn::MaxLanes(D());
  static constexpr size_t kFloats = kVectors * kLanes;

  template <typename Body>
  static HWY_INLINE void ForEach(const Body& body) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kVectors; ++i) body(i);
  }

  static HWY_INLINE Strip Zero() {
    Strip strip;
    ForEach([&](size_t i) HWY_ATTR { strip.vectors[i] = hn::Zero(D()); });
    return strip;
  }

  static HWY_INLINE size_t Offset(size_t i, size_t width) {
    return i + 1 < kVectors ? i * kLanes : width - kLanes;
  }

  static HWY_INLINE Strip Load(const float* from, size_t width) {
    Strip strip;
    ForEach([&](size_t i) HWY_ATTR { strip.vectors[i] = hn::LoadU(D(), from + Offset(i, width)); });
    return strip;
  }

  HWY_INLINE void Store(float* to, size_t width) const {
    ForEach([&](size_t i) HWY_ATTR { hn::StoreU(vectors[i], D(), to + Offset(i, width)); });
  }

  HWY_INLINE void Add(float factor, const Strip& other) {
    ForEach([&](size_t i) HWY_ATTR {
      vectors[i] = hn::MulAdd(hn::Set(D(), factor), other.vectors[i], vectors[i]);
    });
  }

  hn::Vec<D> vectors[kVectors];
};

// Calls body(strip, first, width) with the strip of the fewest vectors that holds `width` columns.
template <typename D, size_t kVectors, typename Body>
HWY_INLINE void WithStrip(size_t first, size_t width, const Body& body) {
  if constexpr (kVectors > 1) {
    if (width <= (kVectors - 1) * hn::Lanes(D())) {
      return WithStrip<D, kVectors - 1>(first, width, body);
    }
  }
  body(Strip<D, kVectors>::Zero(), first, width);
}

// Cuts `size` columns into strips of nearly equal width.
template <typename Body>
HWY_INLINE void ForEachStrip(size_t size, const Body& body) {
  using D = hn::ScalableTag<float>;
  constexpr size_t kMostVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 7;
  if (size < hn::Lanes(D())) {
    for (size_t i = 0; i < size; ++i) WithStrip<hn::CappedTag<float, 1>, 1>(i, 1, body);
    return;
  }
  const size_t strips = (size - 1) / (kMostVectors * hn::Lanes(D())) + 1;
  for (size_t i = 0; i < strips; ++i) {
    const size_t first = size * i / strips;
    WithStrip<D, kMostVectors>(first, size * (i + 1) / strips - first, body);
  }
}

// Adds a strip of each filter, times its gradient, to the row of `windows` of its winner.
template <typename S>
HWY_INLINE void AddToWinners(ConvShape shape, const float* filters, size_t width, ConvTrace text,
                             float* windows) {
  // Winners are read four turns early, as a load may wait to learn where earlier stores go.
  const auto winner = [&](size_t i) { return text.winners[std::min(i, shape.filters - 1)]; };
  std::array ahead = {winner(0), winner(1), winner(2), winner(3)};
  for (size_t filter = 0; filter < shape.filters; ++filter, filters += shape.filter_size()) {
    float* const window = windows + ahead[0] * S::kFloats;
    ahead = {ahead[1], ahead[2], ahead[3], winner(filter + 4)};
    S sum = S::Load(window, S::kFloats);
    sum.Add(text.maxima_gradient[filter], S::Load(filters, width));
    sum.Store(window, S::kFloats);
  }
}

}  // namespace

void SumWinningWindows(ConvShape shape, std::span<const ConvTrace> texts, bool add,
                       float* gradient) {
  ForEachStrip(shape.filter_size(), [=]<typename S>(S zero, size_t first, size_t width) HWY_ATTR {
    float* row = gradient + first;
    for (size_t filter = 0; filter < shape.filters; ++filter, row += shape.filter_size()) {
      S sum = zero;
      if (add) sum = S::Load(row, width);
      for (const ConvTrace& text : texts) {
        const float* window = text.padded + text.winners[filter] * shape.emb_dim;
        sum.Add(text.maxima_gradient[filter], S::Load(window + first, width));
      }
      sum.Store(row, width);
    }
  });
}

// Windows overlap, and a load that straddles an earlier store stalls. So each window first gathers
// its filters in an aligned row of its own, and only then are the rows added up.
void SumWinningFilters(ConvShape shape, const float* filters, ConvTrace text, Floats& scratch,
                       float* gradient) {
  const size_t positions = text.places - shape.window + 1;
  ForEachStrip(shape.filter_size(), [&]<typename S>(S zero, size_t first, size_t width) HWY_ATTR {
    scratch.resize(positions * S::kFloats);
    float* const windows = scratch.data();
    for (size_t i = 0; i < positions; ++i) zero.Store(windows + i * S::kFloats, S::kFloats);
    AddToWinners<S>(shape, filters + first, width, text, windows);
    for (size_t i = 0; i < positions; ++i) {
      float* const window = gradient + i * shape.emb_dim + first;
      S sum = S::Load(window, width);
      sum.Add(1, S::Load(windows + i * S::kFloats, S::kFloats));
      sum.Store(window, width);
    }
  });
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(SumWinningWindows);
HWY_EXPORT(SumWinningFilters);

void AddFilterGradient(const ConvShape& shape, std::span<const ConvTrace> texts, Floats& gradient) {
  const bool add = !gradient.empty();
  gradient.resize(shape.filters * shape.filter_size());
  HWY_DYNAMIC_DISPATCH(SumWinningWindows)(shape, texts, add, gradient.data());
}

void ComputeInputGradient(const ConvShape& shape, const float* filters, const ConvTrace& text,
                          Floats& scratch, Floats& gradient) {
  gradient.assign(text.places * shape.emb_dim, 0);
  HWY_DYNAMIC_DISPATCH(SumWinningFilters)(shape, filters, text, scratch, gradient.data());
}

}  // namespace rowhouse
#endif  // HWY_ONCE
