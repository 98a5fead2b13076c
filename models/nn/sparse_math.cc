#include "models/nn/sparse_math.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/nn/sparse_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// Rows of a product that are worked out together, skipping only what is zero in all of them. One at
// a time would skip more, but wait for the cache to deliver each row of the right factor anew.
constexpr size_t kGroupRows = 5;

// The vectors of a row that stay in registers, of which AVX-512 has 32 and the others 16.
constexpr size_t kProductVectors = HWY_MAX_BYTES > 32 ? 5 : 2;
constexpr size_t kDotVectors = 13;

constexpr size_t kRowsInMark = SparseMatrix::kRowsInMark;

// Some columns of a matrix, as kVectors vectors. So that nothing past a row's end is touched, the
// last vector may be moved back, and then its first `repeated` lanes belong to the one before.
template <typename D, size_t kVectors>
struct Panel {
  static constexpr size_t kSize = kVectors;

  // From the panel's first column. All but the last are constants, which saves registers.
  HWY_INLINE size_t Offset(size_t vector) const {
    return vector * hn::Lanes(d) - (vector + 1 == kVectors ? repeated : 0);
  }

  D d;
  size_t first;
  size_t repeated;
};

template <size_t kVectors, typename D, typename Body>
HWY_INLINE void VisitPanel(D d, size_t vectors, size_t first, size_t repeated, const Body& body) {
  if (vectors == kVectors) {
    body(Panel<D, kVectors>{d, first, repeated});
  } else if constexpr (kVectors > 1) {
    VisitPanel<kVectors - 1>(d, vectors, first, repeated, body);
  }
}

// Covers [0, width), which holds a vector at least.
template <size_t kMost, typename D, typename Body>
HWY_INLINE void CoverWithPanels(D d, size_t width, const Body& body) {
  const size_t lanes = hn::Lanes(d);
  for (size_t first = 0; first < width; first += kMost * lanes) {
    const size_t vectors = std::min(kMost, (width - first + lanes - 1) / lanes);
    const size_t end = first + vectors * lanes;
    VisitPanel<kMost>(d, vectors, first, end - std::min(end, width), body);
  }
}

template <size_t kMost, typename Body>
HWY_INLINE void ForEachPanel(size_t width, const Body& body) {
  const hn::ScalableTag<float> whole;
  const hn::CappedTag<float, 8> eight;
  if (width >= hn::Lanes(whole)) return CoverWithPanels<kMost>(whole, width, body);
  if constexpr (HWY_MAX_BYTES > 32) {
    if (width >= hn::Lanes(eight)) return CoverWithPanels<2>(eight, width, body);
  }
  CoverWithPanels<2>(hn::CappedTag<float, 1>(), width, body);
}

// Rows of a left factor. Entry p of row r is rows[r][p * step].
struct Group {
  // Where there are fewer, the last is repeated.
  std::array<const float*, kGroupRows> rows;
  size_t count;
  size_t step;
  // The entries that are not zero in every row.
  std::span<const uint32_t> places;
};

// body(0), body(1)... Over a loop, even an unrolled one, g++ moves an array of sums through memory.
template <size_t kCount, typename Body>
HWY_INLINE void Repeat(const Body& body) {
  if constexpr (kCount > 0) {
    Repeat<kCount - 1>(body);
    body(kCount - 1);
  }
}

template <typename P>
HWY_NOINLINE HWY_FLATTEN void MultiplyPanel(const P panel, const Group& group, const float* right,
                                            size_t width, const float* bias, float* out) {
  const auto d = panel.d;
  using Vector = decltype(hn::Zero(d));
  Vector sums[kGroupRows][P::kSize];
  Repeat<P::kSize>([&](size_t v) HWY_ATTR {
    const Vector start =
        bias == nullptr ? hn::Zero(d) : hn::LoadU(d, bias + panel.first + panel.Offset(v));
    Repeat<kGroupRows>([&](size_t row) HWY_ATTR { sums[row][v] = start; });
  });
  for (const size_t place : group.places) {
    const float* from = right + panel.first + place * width;
    Vector others[P::kSize];
    Repeat<P::kSize>([&](size_t v) HWY_ATTR { others[v] = hn::LoadU(d, from + panel.Offset(v)); });
    Repeat<kGroupRows>([&](size_t row) HWY_ATTR {
      const Vector factor = hn::Set(d, group.rows[row][place * group.step]);
      Repeat<P::kSize>(
          [&](size_t v) HWY_ATTR { sums[row][v] = hn::MulAdd(factor, others[v], sums[row][v]); });
    });
  }
  const size_t last = group.count - 1;
  Repeat<kGroupRows>([&](size_t row) HWY_ATTR {
    float* to = out + panel.first + std::min(row, last) * width;
    Repeat<P::kSize>([&](size_t v) HWY_ATTR { hn::StoreU(sums[row][v], d, to + panel.Offset(v)); });
  });
}

// `bias` may be null.
HWY_INLINE void MultiplyGroup(const Group& group, const float* right, size_t width,
                              const float* bias, float* out) {
  ForEachPanel<kProductVectors>(width, [&](const auto panel) HWY_ATTR {
    MultiplyPanel(panel, group, right, width, bias, out);
  });
}

// Lists the i below `size` for which is_listed(d, i), a mask, holds, and returns how many there
// are. Whole vectors are stored, but never more of them than were tested, so `list` needs no slack.
template <typename Test>
HWY_INLINE size_t ListWhere(size_t size, uint32_t* list, const Test& is_listed) {
  size_t count = 0;
  ForEachVector(size, [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> numbers;
    const auto listed = hn::RebindMask(numbers, is_listed(d, i));
    const auto here = hn::Add(hn::Iota(numbers, 0), hn::Set(numbers, i));
    hn::StoreU(hn::Compress(here, listed), numbers, list + count);
    count += hn::CountTrue(numbers, listed);
  });
  return count;
}

void MultiplySparse(const float* left, size_t rows, size_t columns, const float* right,
                    size_t width, const float* bias, float* out) {
  Scratch scratch;
  auto* places = scratch.Take<uint32_t>(columns);
  for (size_t first = 0; first < rows; first += kGroupRows) {
    Group group{{}, std::min(kGroupRows, rows - first), 1, {}};
    for (size_t row = 0; row < kGroupRows; ++row) {
      group.rows[row] = left + std::min(first + row, rows - 1) * columns;
    }
    const auto is_used = [&](auto d, size_t i) HWY_ATTR {
      auto bits = hn::Zero(d);
      HWY_UNROLL(5)
      for (const float* row : group.rows) bits = hn::Or(bits, hn::LoadU(d, row + i));
      return hn::Not(hn::Eq(bits, hn::Zero(d)));  // Ne would drop NaN
    };
    group.places = {places, ListWhere(columns, places, is_used)};
    MultiplyGroup(group, right, width, bias, out + first * width);
  }
}

void MultiplyColumns(const SparseMatrix& left, std::span<const uint32_t> chosen, const float* right,
                     size_t width, float* out) {
  Scratch scratch;
  auto* places = scratch.Take<uint32_t>(left.rows);
  for (size_t first = 0; first < chosen.size(); first += kGroupRows) {
    Group group{{}, std::min(kGroupRows, chosen.size() - first), left.columns, {}};
    const auto columns = chosen.subspan(first, group.count);
    for (size_t row = 0; row < kGroupRows; ++row) {
      group.rows[row] = left.values + columns[std::min(row, group.count - 1)];
    }
    size_t count = 0;
    for (size_t top = 0; top < left.rows; top += kRowsInMark) {
      uint32_t mark = 0;
      for (const uint32_t column : columns)
        mark |= left.marks[top / kRowsInMark * left.columns + column];
      for (; mark != 0; mark &= mark - 1) places[count++] = top + std::countr_zero(mark);
    }
    group.places = {places, count};
    MultiplyGroup(group, right, width, /*bias=*/nullptr, out + first * width);
  }
}

template <typename P>
HWY_INLINE void AddPanelDots(const P panel, const SparseMatrix& where, size_t column,
                             const float* left, const float* own, size_t width, float* out) {
  using Vector = decltype(hn::Zero(panel.d));
  Vector held[P::kSize];
  HWY_UNROLL(13)
  for (size_t v = 0; v < P::kSize; ++v)
    held[v] = hn::LoadU(panel.d, own + panel.first + panel.Offset(v));
  held[P::kSize - 1] = hn::IfThenZeroElse(hn::FirstN(panel.d, panel.repeated), held[P::kSize - 1]);
  for (size_t top = 0; top < where.rows; top += kRowsInMark) {
    uint32_t mark = where.marks[top / kRowsInMark * where.columns + column];
    for (; mark != 0; mark &= mark - 1) {
      const size_t row = top + std::countr_zero(mark);
      const float* from = left + panel.first + row * width;
      // Two sums, so that each product need not wait for the last.
      Vector sums[2] = {hn::Zero(panel.d), hn::Zero(panel.d)};
      HWY_UNROLL(13)
      for (size_t v = 0; v < P::kSize; ++v) {
        sums[v % 2] = hn::MulAdd(held[v], hn::LoadU(panel.d, from + panel.Offset(v)), sums[v % 2]);
      }
      out[row * where.columns + column] +=
          hn::GetLane(hn::SumOfLanes(panel.d, hn::Add(sums[0], sums[1])));
    }
  }
}

void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out) {
  for (const size_t column : where.used_columns) {
    ForEachPanel<kDotVectors>(width, [&](const auto panel) HWY_ATTR {
      AddPanelDots(panel, where, column, left, right + column * width, width, out);
    });
  }
}

SparseMatrix MarkNonZeros(const float* values, size_t rows, size_t columns, Scratch& scratch) {
  auto* marks = scratch.Take<uint32_t>((rows + kRowsInMark - 1) / kRowsInMark * columns);
  auto* used = scratch.Take<uint32_t>(columns);
  const auto mark_and_test = [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> words;
    auto any = hn::Zero(words);
    for (size_t top = 0; top < rows; top += kRowsInMark) {
      auto mark = hn::Zero(words);
      auto bit = hn::Set(words, 1);
      for (size_t row = top; row < std::min(rows, top + kRowsInMark); ++row) {
        const auto is_zero = hn::Eq(hn::LoadU(d, values + row * columns + i), hn::Zero(d));
        mark = hn::Or(mark, hn::IfThenZeroElse(hn::RebindMask(words, is_zero), bit));
        bit = hn::Add(bit, bit);
      }
      hn::StoreU(mark, words, marks + top / kRowsInMark * columns + i);
      any = hn::Or(any, mark);
    }
    return hn::Not(hn::RebindMask(d, hn::Eq(any, hn::Zero(words))));
  };
  return {values, rows, columns, marks, {used, ListWhere(columns, used, mark_and_test)}};
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(MultiplySparse);
HWY_EXPORT(AddDotsWhere);
HWY_EXPORT(MultiplyColumns);
HWY_EXPORT(MarkNonZeros);

SparseMatrix MarkNonZeros(const float* values, size_t rows, size_t columns, Scratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(MarkNonZeros)(values, rows, columns, scratch);
}

void MultiplySparse(const float* left, size_t rows, size_t columns, const float* right,
                    size_t width, const float* bias, float* out) {
  HWY_DYNAMIC_DISPATCH(MultiplySparse)(left, rows, columns, right, width, bias, out);
}

void MultiplyColumns(const SparseMatrix& left, std::span<const uint32_t> chosen, const float* right,
                     size_t width, float* out) {
  HWY_DYNAMIC_DISPATCH(MultiplyColumns)(left, chosen, right, width, out);
}

void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(AddDotsWhere)(where, left, right, width, out);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
