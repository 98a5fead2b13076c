#include "models/tagspace/conv_max.h"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/tagspace/conv_max.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/interrupt.h"
#include "ps/base/simd-inl.h"

#ifndef MODELS_TAGSPACE_CONV_MAX_CC_
#define MODELS_TAGSPACE_CONV_MAX_CC_
namespace rowhouse {
namespace {

constexpr size_t kTaps = 5;
constexpr size_t kPositions = 4;
// 0, 1, -1, 2, -2, 1/2, -1/2 and infinity, in that order: the set that rounds least.
constexpr size_t kPoints = kTaps + kPositions - 1;

// The sums for a group of tiles and a block of filters, kVectors wide, stay in 12 registers. More
// were no faster with AVX-512, which has them.
constexpr size_t kGroup = 4;
constexpr size_t kVectors = 3;
constexpr size_t kWidestBlock = kVectors * 16;

constexpr size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

size_t Channels(const ConvShape& shape) {
  return RoundUp(shape.window, kTaps) / kTaps * shape.emb_dim;
}

}  // namespace
}  // namespace rowhouse
#endif  // MODELS_TAGSPACE_CONV_MAX_CC_

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {
namespace {

using Tile = ConvMax::Tile;
using Scratch = ConvMax::Scratch;
using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;

constexpr size_t kLanes = hn::MaxLanes(D());
constexpr size_t kBlock = kVectors * kLanes;
static_assert(kWidestBlock % kBlock == 0);

// factor * x + y.
template <typename Vector>
HWY_INLINE Vector Axpy(float factor, Vector x, Vector y) {
  return hn::MulAdd(hn::Set(hn::DFromV<Vector>(), factor), x, y);
}

// Transforms 8 neighbouring words into `out`, where the points are `channels` apart. The divisors
// of the interpolation are applied here, to keep them out of the two transforms that cost more.
void TransformWords(const std::array<const float*, kPoints>& words, size_t emb_dim, size_t channels,
                    float* out) {
  ForEachVector(emb_dim, [&](auto d, size_t i) HWY_ATTR {
    const auto x = [&](size_t place) HWY_ATTR { return hn::LoadU(d, words[place] + i); };
    const auto store = [&](size_t point, auto value)
                           HWY_ATTR { hn::StoreU(value, d, out + point * channels + i); };
    const auto store_pair = [&](size_t point, float a, float scale) HWY_ATTR {
      const float b = 1 / (a * a);
      const float c = a * a - 5.25F;
      const auto even = hn::Mul(hn::Set(d, scale), Axpy(b, x(2), Axpy(c, x(4), x(6))));
      const auto odd = hn::Mul(hn::Set(d, scale * a), Axpy(b, x(1), Axpy(c, x(3), x(5))));
      store(point, hn::Add(even, odd));
      store(point + 1, hn::Sub(even, odd));
    };
    store(0, Axpy(5.25F, hn::Sub(x(4), x(2)), hn::Sub(x(0), x(6))));
    store_pair(1, 1, -2.0F / 9);
    store_pair(3, 2, 1.0F / 90);
    store_pair(5, 0.5F, 32.0F / 45);
    store(7, Axpy(5.25F, hn::Sub(x(3), x(5)), hn::Sub(x(7), x(1))));
  });
}

void TransformTile(const ConvShape& shape, std::span<const float* const> words, const Tile& tile,
                   const float* zeros, float* out) {
  for (size_t tap = 0; tap < shape.window; tap += kTaps, out += shape.emb_dim) {
    std::array<const float*, kPoints> segment;
    for (size_t i = 0; i < kPoints; ++i) {
      // Left of the text, this wraps round to a huge number.
      const size_t word = tile.position + tap + i - shape.left_padding();
      segment[i] = word < tile.text.size() ? words[tile.text[word]] : zeros;
    }
    TransformWords(segment, shape.emb_dim, Channels(shape), out);
  }
}

#if HWY_TARGET != HWY_SCALAR
// Four floats from each of several rows that are `stride` apart.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadQuads(Tag d, const float* from, size_t stride) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<Tag> half;
    const float* upper = from + hn::Lanes(half) / 4 * stride;
    return hn::Combine(d, LoadQuads(half, upper, stride), LoadQuads(half, from, stride));
  }
}

// Transposes 4 columns of kLanes rows. The loads do the work that would cross 128-bit blocks.
HWY_INLINE void TransposeQuad(const float* rows, size_t size, float* columns) {
  const D d;
  const auto row = [&](size_t i) HWY_ATTR { return LoadQuads(d, rows + i * size, 4 * size); };
  const V low02 = hn::InterleaveLower(d, row(0), row(2));
  const V high02 = hn::InterleaveUpper(d, row(0), row(2));
  const V low13 = hn::InterleaveLower(d, row(1), row(3));
  const V high13 = hn::InterleaveUpper(d, row(1), row(3));
  hn::Store(hn::InterleaveLower(d, low02, low13), d, columns);
  hn::Store(hn::InterleaveUpper(d, low02, low13), d, columns + kBlock);
  hn::Store(hn::InterleaveLower(d, high02, high13), d, columns + 2 * kBlock);
  hn::Store(hn::InterleaveUpper(d, high02, high13), d, columns + 3 * kBlock);
}
#endif

// Transposes up to kBlock filters of `size` weights. Lanes beyond them keep older values, and
// their results fall in the padding of the maxima.
void TransposeFilters(const float* filters, size_t count, size_t size, float* columns) {
  size_t filter = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; size >= 4 && filter + kLanes <= count; filter += kLanes) {
    for (size_t next = 0; next < size; next += 4) {
      const size_t column = std::min(next, size - 4);
      TransposeQuad(filters + filter * size + column, size, columns + column * kBlock + filter);
    }
  }
#endif
  for (; filter < count; ++filter) {
    for (size_t column = 0; column < size; ++column) {
      columns[column * kBlock + filter] = filters[filter * size + column];
    }
  }
}

// Evaluates at each point the polynomial whose coefficients are a filter's 5 taps.
void TransformFilters(const ConvShape& shape, const float* HWY_RESTRICT columns,
                      float* HWY_RESTRICT out) {
  const D d;
  const size_t tap_stride = shape.emb_dim * kBlock;
  const size_t point_stride = Channels(shape) * kBlock;
  for (size_t first = 0; first < shape.window; first += kTaps) {
    for (size_t i = 0; i < tap_stride; i += kLanes, out += kLanes) {
      const auto tap = [&](size_t t)
                           HWY_ATTR { return hn::Load(d, columns + (first + t) * tap_stride + i); };
      const auto store_pair = [&](size_t point, float a) HWY_ATTR {
        const V even = Axpy(a * a, Axpy(a * a, tap(4), tap(2)), tap(0));
        const V odd = Axpy(a * a, tap(3), tap(1));
        hn::Store(Axpy(a, odd, even), d, out + point * point_stride);
        hn::Store(Axpy(-a, odd, even), d, out + (point + 1) * point_stride);
      };
      hn::Store(tap(0), d, out);
      store_pair(1, 1);
      store_pair(3, 2);
      store_pair(5, 0.5F);
      hn::Store(tap(4), d, out + 7 * point_stride);
    }
  }
}

// One point's sums over the channels, for kTiles tiles and a block of filters. `out` is laid out
// as [tile][point][filter].
template <size_t kTiles>
HWY_INLINE void MultiplyPoint(const float* filters, const float* inputs, size_t channels,
                              float* out) {
  const D d;
  V sums[kTiles * kVectors];
  HWY_UNROLL(12)
  for (V& sum : sums) sum = hn::Zero(d);
  size_t channel = 0;
  do {
    HWY_UNROLL(12)
    for (size_t i = 0; i < kTiles * kVectors; ++i) {
      const V input = hn::Set(d, inputs[i / kVectors * kPoints * channels + channel]);
      const V filter = hn::Load(d, filters + channel * kBlock + i % kVectors * kLanes);
      sums[i] = hn::MulAdd(input, filter, sums[i]);
    }
  } while (++channel < channels);
  HWY_UNROLL(12)
  for (size_t i = 0; i < kTiles * kVectors; ++i) {
    hn::Store(sums[i], d, out + i / kVectors * kPoints * kBlock + i % kVectors * kLanes);
  }
}

// Turns a tile's sums, [point][filter], into its results, and keeps those that beat the maxima.
HWY_INLINE void KeepMaxima(const float* sums, const Tile& tile, size_t first_filter) {
  const D d;
  const hn::RebindToSigned<D> di;
  const size_t first = tile.position;
  const size_t left = tile.text.size() - first;
  float* const maxima = tile.maxima + first_filter;
  int32_t* const winners = tile.winners + first_filter;
  HWY_UNROLL(3)
  for (size_t i = 0; i < kBlock; i += kLanes) {
    const auto at = [&](size_t point) HWY_ATTR { return hn::Load(d, sums + point * kBlock + i); };
    const V even1 = hn::Add(at(1), at(2));
    const V odd1 = hn::Sub(at(1), at(2));
    const V even2 = hn::Add(at(3), at(4));
    const V odd2 = hn::Sub(at(3), at(4));
    const V even_half = hn::Add(at(5), at(6));
    const V odd_half = hn::Sub(at(5), at(6));
    V best = hn::Set(d, -std::numeric_limits<float>::infinity());
    auto winner = hn::Zero(di);
    if (first > 0) {
      best = hn::Load(d, maxima + i);
      winner = hn::Load(di, winners + i);
    }
    const auto offer = [&](size_t place, V result) HWY_ATTR {
      const auto position = hn::Set(di, static_cast<int32_t>(first + place));
      winner = hn::IfThenElse(hn::RebindMask(di, hn::Gt(result, best)), position, winner);
      best = hn::Max(result, best);
    };
    offer(0, hn::Add(hn::Add(at(0), even1), hn::Add(even2, even_half)));
    if (left > 1) offer(1, Axpy(2, odd2, Axpy(0.5F, odd_half, odd1)));
    if (left > 2) offer(2, Axpy(4, even2, Axpy(0.25F, even_half, even1)));
    if (left > 3) offer(3, Axpy(8, odd2, Axpy(0.125F, odd_half, hn::Add(odd1, at(7)))));
    hn::Store(best, d, maxima + i);
    hn::Store(winner, di, winners + i);
  }
}

// Runs a block of filters over kTiles tiles.
template <size_t kTiles>
void RunGroup(const float* filters, size_t first_filter, const float* inputs, size_t channels,
              const Tile* tiles) {
  HWY_ALIGN float sums[kTiles * kPoints * kBlock];
  for (size_t point = 0; point < kPoints; ++point) {
    MultiplyPoint<kTiles>(filters + point * channels * kBlock, inputs + point * channels, channels,
                          sums + point * kBlock);
  }
  for (size_t tile = 0; tile < kTiles; ++tile) {
    KeepMaxima(sums + tile * kPoints * kBlock, tiles[tile], first_filter);
  }
}

}  // namespace

// Each block of filters is prepared once, and stays in the L1 cache while all the tiles pass.
void RunTiles(const ConvShape& shape, const float* filters, std::span<const float* const> words,
              std::span<const Tile> tiles, Scratch& scratch) {
  const size_t channels = Channels(shape);
  const auto inputs = [&](size_t tile) { return &scratch.inputs[tile * kPoints * channels]; };
  for (size_t tile = 0; tile < tiles.size(); ++tile) {
    TransformTile(shape, words, tiles[tile], scratch.zeros.data(), inputs(tile));
  }
  for (size_t first = 0; first < shape.filters; first += kBlock) {
    TransposeFilters(filters + first * shape.filter_size(), std::min(kBlock, shape.filters - first),
                     shape.filter_size(), scratch.columns.data());
    TransformFilters(shape, scratch.columns.data(), scratch.filters.data());
    size_t tile = 0;
    for (; tile + kGroup <= tiles.size(); tile += kGroup) {
      RunGroup<kGroup>(scratch.filters.data(), first, inputs(tile), channels, &tiles[tile]);
    }
    for (; tile < tiles.size(); ++tile) {
      RunGroup<1>(scratch.filters.data(), first, inputs(tile), channels, &tiles[tile]);
    }
  }
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {
namespace {

HWY_EXPORT(RunTiles);

// Starts to fetch the embeddings of a tile's words, which lie anywhere in a large table. Inlined,
// or GCC drops the call as having no effect.
HWY_INLINE void PrefetchWords(Ids text, std::span<const float* const> words, size_t emb_dim) {
  for (const uint32_t word : text.first(std::min(kPositions, text.size()))) {
    __builtin_prefetch(words[word]);
    __builtin_prefetch(words[word] + emb_dim - 1);
  }
}

}  // namespace

ConvMax::ConvMax(const ConvShape& shape)
    : shape_(shape), stride_(RoundUp(shape.filters, kWidestBlock)) {
  // As many tiles as stay in the L2 cache.
  constexpr size_t kInputFloats = 1 << 15;
  const size_t channels = Channels(shape);
  most_tiles_ = RoundUp(kInputFloats / (kPoints * channels) + 1, kGroup);
  scratch_.zeros.assign(shape.emb_dim, 0);
  scratch_.inputs.resize(most_tiles_ * kPoints * channels);
  scratch_.columns.assign(kTaps * channels * kWidestBlock, 0);
  scratch_.filters.resize(kPoints * channels * kWidestBlock);
}

void ConvMax::Run(const float* filters, std::span<const float* const> words,
                  std::span<const Ids> texts) {
  maxima_.resize(texts.size() * stride_);
  winners_.resize(texts.size() * stride_);
  const auto run_tiles = [&] {
    HWY_DYNAMIC_DISPATCH(RunTiles)(shape_, filters, words, tiles_, scratch_);
    tiles_.clear();
  };
  for (size_t text = 0; text < texts.size(); ++text) {
    for (size_t position = 0; position < texts[text].size(); position += kPositions) {
      if (tiles_.size() == most_tiles_) {
        run_tiles();
        ThrowIfInterrupted();
      }
      PrefetchWords(texts[text].subspan(position), words, shape_.emb_dim);
      tiles_.push_back(
          {texts[text], position, &maxima_[text * stride_], &winners_[text * stride_]});
    }
  }
  if (!tiles_.empty()) run_tiles();
}

}  // namespace rowhouse
#endif  // HWY_ONCE
