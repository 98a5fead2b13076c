#include "models/nn/sparse_math.h"

#include <algorithm>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/nn/sparse_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ps/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rowhouse::HWY_NAMESPACE {

// Vectors that stay in registers while rows stream past; AVX2 has 16.
constexpr size_t kMostVectors = 13;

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

// Covers [0, width), which holds a vector at least, with panels of about equal size.
template <size_t kMost, typename D, typename Body>
HWY_INLINE void CoverWithPanels(D d, size_t width, const Body& body) {
  const size_t lanes = hn::Lanes(d);
  for (size_t first = 0; first < width;) {
    const size_t left = (width - first + lanes - 1) / lanes;
    const size_t vectors = left / ((left + kMost - 1) / kMost);
    const size_t end = first + vectors * lanes;
    VisitPanel<kMost>(d, vectors, first, end - std::min(end, width), body);
    first = end;
  }
}

template <typename Body>
HWY_INLINE void ForEachPanel(size_t width, const Body& body) {
  const hn::ScalableTag<float> whole;
  const hn::CappedTag<float, 8> eight;
  if (width >= hn::Lanes(whole)) return CoverWithPanels<kMostVectors>(whole, width, body);
  if constexpr (HWY_MAX_BYTES > 32) {
    if (width >= hn::Lanes(eight)) return CoverWithPanels<2>(eight, width, body);
  }
  CoverWithPanels<2>(hn::CappedTag<float, 1>(), width, body);
}

void MultiplySparse(const SparseMatrix& left, const float* right, size_t width, const float* bias,
                    float* out) {
  ForEachPanel(width, [=](const auto panel) HWY_ATTR {
    constexpr size_t kVectors = decltype(panel)::kSize;
    const auto d = panel.d;
    for (size_t row = 0; row < left.rows; ++row) {
      decltype(hn::Zero(d)) sums[kVectors];
      HWY_UNROLL(13)
      for (size_t v = 0; v < kVectors; ++v) {
        sums[v] =
            bias == nullptr ? hn::Zero(d) : hn::LoadU(d, bias + panel.first + panel.Offset(v));
      }
      const size_t end = left.starts[row + 1];
      for (size_t entry = left.starts[row]; entry < end; ++entry) {
        const auto factor = hn::Set(d, left.values[entry]);
        const float* from = right + panel.first + left.places[entry] * width;
        HWY_UNROLL(13)
        for (size_t v = 0; v < kVectors; ++v) {
          sums[v] = hn::MulAdd(factor, hn::LoadU(d, from + panel.Offset(v)), sums[v]);
        }
      }
      float* to = out + panel.first + row * width;
      HWY_UNROLL(13)
      for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, to + panel.Offset(v));
    }
  });
}

void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out) {
  ForEachPanel(width, [=](const auto panel) HWY_ATTR {
    constexpr size_t kVectors = decltype(panel)::kSize;
    const auto d = panel.d;
    const auto repeated = hn::FirstN(d, panel.repeated);
    for (size_t row = 0; row < where.rows; ++row) {
      const size_t end = where.starts[row + 1];
      if (where.starts[row] == end) continue;
      const float* own = left + panel.first + row * width;
      decltype(hn::Zero(d)) held[kVectors];
      HWY_UNROLL(13)
      for (size_t v = 0; v < kVectors; ++v) held[v] = hn::LoadU(d, own + panel.Offset(v));
      held[kVectors - 1] = hn::IfThenZeroElse(repeated, held[kVectors - 1]);
      for (size_t entry = where.starts[row]; entry < end; ++entry) {
        const size_t column = where.places[entry];
        const float* from = right + panel.first + column * width;
        // Two sums, so that each product need not wait for the last.
        decltype(hn::Zero(d)) sums[2] = {hn::Zero(d), hn::Zero(d)};
        HWY_UNROLL(13)
        for (size_t v = 0; v < kVectors; ++v) {
          sums[v % 2] = hn::MulAdd(held[v], hn::LoadU(d, from + panel.Offset(v)), sums[v % 2]);
        }
        out[column * where.rows + row] += hn::GetLane(hn::SumOfLanes(d, hn::Add(sums[0], sums[1])));
      }
    }
  });
}

// Whole vectors are stored, but never more of them than were read, so the arrays need no slack.
void ListNonZeros(const float* matrix, size_t rows, size_t columns, uint32_t* starts,
                  uint32_t* places, float* values) {
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> numbers;
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row, matrix += columns) {
    starts[row] = count;
    size_t column = 0;
    auto here = hn::Iota(numbers, 0);
    for (; column + hn::Lanes(d) <= columns; column += hn::Lanes(d)) {
      const auto value = hn::LoadU(d, matrix + column);
      const auto kept = hn::Not(hn::Eq(value, hn::Zero(d)));  // Ne would drop NaN
      hn::StoreU(hn::Compress(value, kept), d, values + count);
      hn::StoreU(hn::Compress(here, hn::RebindMask(numbers, kept)), numbers, places + count);
      count += hn::CountTrue(d, kept);
      here = hn::Add(here, hn::Set(numbers, hn::Lanes(d)));
    }
    for (; column < columns; ++column) {
      values[count] = matrix[column];
      places[count] = column;
      count += matrix[column] != 0;
    }
  }
  starts[rows] = count;
}

}  // namespace rowhouse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowhouse {

HWY_EXPORT(MultiplySparse);
HWY_EXPORT(AddDotsWhere);
HWY_EXPORT(ListNonZeros);

SparseMatrix NonZeros(const float* matrix, size_t rows, size_t columns, Scratch& scratch) {
  auto* starts = scratch.Take<uint32_t>(rows + 1);
  auto* places = scratch.Take<uint32_t>(rows * columns);
  float* values = scratch.Take(rows * columns);
  HWY_DYNAMIC_DISPATCH(ListNonZeros)(matrix, rows, columns, starts, places, values);
  return {rows, columns, starts, places, values};
}

// A counting sort.
SparseMatrix Transposed(const SparseMatrix& matrix, Scratch& scratch) {
  const size_t entries = matrix.starts[matrix.rows];
  auto* starts = scratch.Take<uint32_t>(matrix.columns + 1);
  auto* places = scratch.Take<uint32_t>(entries);
  float* values = scratch.Take(entries);
  // Where each column's next entry goes; in the end, where the next column starts.
  uint32_t* next = starts + 1;
  std::fill_n(starts, matrix.columns + 1, 0);
  for (size_t entry = 0; entry < entries; ++entry) ++next[matrix.places[entry]];
  std::exclusive_scan(next, next + matrix.columns, next, 0U);
  for (size_t row = 0; row < matrix.rows; ++row) {
    const size_t end = matrix.starts[row + 1];
    for (size_t entry = matrix.starts[row]; entry < end; ++entry) {
      const uint32_t to = next[matrix.places[entry]]++;
      places[to] = row;
      values[to] = matrix.values[entry];
    }
  }
  return {matrix.columns, matrix.rows, starts, places, values};
}

void MultiplySparse(const SparseMatrix& left, const float* right, size_t width, const float* bias,
                    float* out) {
  HWY_DYNAMIC_DISPATCH(MultiplySparse)(left, right, width, bias, out);
}

void AddDotsWhere(const SparseMatrix& where, const float* left, const float* right, size_t width,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(AddDotsWhere)(where, left, right, width, out);
}

}  // namespace rowhouse
#endif  // HWY_ONCE
