#include "ps/table/search_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ps/table/search_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ps/base/simd-inl.h"
#include "ps/table/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

constexpr hn::CappedTag<float, 16> kFloats;
// With three vectors of queries, the sums of so many rows fill the registers.
constexpr size_t kTileRows = HWY_MAX_BYTES > 32 ? 8 : 4;

struct Tile {
  // Among all rows. The last tile repeats its last row.
  uint32_t first = 0;
  size_t count = 0;
  std::array<const float*, kTileRows> rows{};
  std::array<float, kTileRows> scales{};
};

HWY_INLINE float InverseLength(const float* row, size_t width) {
  const float squares = Dot(row, row, width);
  return squares > 0 ? 1 / std::sqrt(squares) : 0;
}

HWY_NOINLINE void KeepReached(const QueryPanel& panel, const float* scores, uint32_t row,
                              uint32_t query, std::vector<RowScore>& reached) {
  for (uint32_t lane = 0; lane < hn::Lanes(kFloats); ++lane) {
    if (scores[lane] >= panel.bars[query + lane])
      reached.push_back({row, query + lane, scores[lane]});
  }
}

// A tile's rows with kVectors vectors of queries, from that query on.
template <size_t kVectors>
HWY_NOINLINE void ScoreTile(const QueryPanel& panel, const Tile& tile, size_t query,
                            std::vector<RowScore>& reached) {
  constexpr size_t kColumns = QueryPanel::kColumns;
  constexpr size_t kSums = kTileRows * kVectors;
  const size_t lanes = hn::Lanes(kFloats);
  const float* columns =
      &panel.blocks[query / kColumns * kColumns * panel.width + query % kColumns];
  hn::Vec<decltype(kFloats)> sums[kSums];
  HWY_UNROLL(24)
  for (auto& sum : sums) sum = hn::Zero(kFloats);
  for (size_t i = 0; i < panel.width; ++i, columns += kColumns) {
    HWY_UNROLL(24)
    for (size_t s = 0; s < kSums; ++s) {
      sums[s] = hn::MulAdd(hn::Set(kFloats, tile.rows[s / kVectors][i]),
                           hn::Load(kFloats, columns + s % kVectors * lanes), sums[s]);
    }
  }
  alignas(kLineBytes) std::array<float, kSums * 16> scores;
  uint32_t reaching = 0;
  HWY_UNROLL(24)
  for (size_t s = 0; s < kSums; ++s) {
    const auto score = hn::Mul(sums[s], hn::Set(kFloats, tile.scales[s / kVectors]));
    const auto bars = hn::Load(kFloats, &panel.bars[query + s % kVectors * lanes]);
    hn::Store(score, kFloats, &scores[s * lanes]);
    reaching |= (hn::AllFalse(kFloats, hn::Ge(score, bars)) ? 0U : 1U) << s;
  }
  for (reaching &= (1U << tile.count * kVectors) - 1; reaching != 0; reaching &= reaching - 1) {
    const size_t s = std::countr_zero(reaching);
    KeepReached(panel, &scores[s * lanes], tile.first + s / kVectors, query + s % kVectors * lanes,
                reached);
  }
}

HWY_INLINE void ScoreOneByOne(const QueryPanel& panel, const Tile& tile,
                              std::vector<RowScore>& reached) {
  for (uint32_t r = 0; r < tile.count; ++r) {
    for (uint32_t query = 0; query < panel.count; ++query) {
      const float score =
          tile.scales[r] * Dot(tile.rows[r], &panel.queries[query * panel.width], panel.width);
      if (score >= panel.bars[query]) reached.push_back({tile.first + r, query, score});
    }
  }
}

void ScoreRowsKernel(const QueryPanel& panel, std::span<const float* const> rows, bool cosine,
                     std::vector<RowScore>& reached) {
  const size_t lanes = hn::Lanes(kFloats);
  const RowPrefetcher prefetcher(rows.size(), panel.width * sizeof(float),
                                 [=](size_t r) { return rows[r]; });
  for (Tile tile; tile.first < rows.size(); tile.first += kTileRows) {
    tile.count = std::min(kTileRows, rows.size() - tile.first);
    prefetcher.Reached(tile.first);
    for (size_t r = 0; r < kTileRows; ++r) {
      tile.rows[r] = rows[tile.first + std::min(r, tile.count - 1)];
      tile.scales[r] = cosine ? InverseLength(tile.rows[r], panel.width) : 1;
    }
    if (panel.blocks.empty()) {
      ScoreOneByOne(panel, tile, reached);
      continue;
    }
    size_t query = 0;
    for (; query + 2 * lanes < panel.count; query += 3 * lanes)
      ScoreTile<3>(panel, tile, query, reached);
    for (; query < panel.count; query += lanes) ScoreTile<1>(panel, tile, query, reached);
  }
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(ScoreRowsKernel);

QueryPanel::QueryPanel(std::span<const float> queries, size_t width, std::span<const float> bars)
    : queries(queries), width(width), count(bars.size()), bars(bars.begin(), bars.end()) {
  constexpr size_t kFewest = 4;
  if (count < kFewest) return;
  const size_t padded = (count + kColumns - 1) / kColumns * kColumns;
  this->bars.resize(padded, NAN);
  blocks.assign(padded * width, 0);
  for (size_t query = 0; query < count; ++query) {
    float* column = &blocks[query / kColumns * kColumns * width + query % kColumns];
    for (size_t i = 0; i < width; ++i) column[i * kColumns] = queries[query * width + i];
  }
}

void ScoreRows(const QueryPanel& panel, std::span<const float* const> rows, bool cosine,
               std::vector<RowScore>& reached) {
  HWY_DYNAMIC_DISPATCH(ScoreRowsKernel)(panel, rows, cosine, reached);
}

}  // namespace rowhouse
#endif
