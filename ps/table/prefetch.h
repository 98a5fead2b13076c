// A batch's rows lie anywhere in memory, so loops over them ask for each well before its turn.
#ifndef PS_TABLE_PREFETCH_H_
#define PS_TABLE_PREFETCH_H_

#include <algorithm>
#include <cstddef>

namespace rowhouse {

// Memory takes as long to answer as it takes to work through this many cache lines.
inline constexpr size_t kLinesInFlight = 96;

// For a loop over `count` rows of `floats` each, where row_at(i) is an address or null.
template <typename RowAt>
class RowPrefetcher {
 public:
  RowPrefetcher(size_t count, size_t floats, RowAt row_at)
      : count_(count),
        // The hardware follows a long row by itself after the first lines.
        floats_(std::min(floats, 8 * kLineFloats)),
        ahead_(kLinesInFlight / ((floats_ + kLineFloats - 1) / kLineFloats)),
        row_at_(row_at) {
    for (size_t i = 0; i < ahead_; ++i) Fetch(i);
  }

  void Reached(size_t i) const { Fetch(i + ahead_); }

 private:
  static constexpr size_t kLineFloats = 16;

  void Fetch(size_t i) const {
    const float* row = i < count_ ? row_at_(i) : nullptr;
    if (row == nullptr) return;
    for (size_t at = 0; at < floats_; at += kLineFloats) __builtin_prefetch(row + at);
    if (floats_ % kLineFloats != 0) __builtin_prefetch(row + floats_ - 1);
    // GCC takes a function of nothing but prefetches for one without effect, and drops its calls.
    asm volatile("");
  }

  size_t count_;
  size_t floats_;
  size_t ahead_;
  RowAt row_at_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_PREFETCH_H_
