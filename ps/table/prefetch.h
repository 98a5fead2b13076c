// A batch's rows lie anywhere in memory, so loops over them ask for each well before its turn.
#ifndef PS_TABLE_PREFETCH_H_
#define PS_TABLE_PREFETCH_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace rowhouse {

inline constexpr size_t kLineBytes = 64;

// Any address will do, even one past an array or past null.
inline void PrefetchLine(const void* base, size_t offset) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + offset));
  // GCC takes a function of nothing but prefetches for one without effect, and drops its calls.
  asm volatile("");
}

// For a loop over `count` rows of `bytes` each, where row_at(i) is an address or null. It asks for
// a burst of rows at a time, because in a large table each also misses the TLB, and the processor
// overlaps those waits only if the requests stand close together. The bursts are short, so that
// the loop's own work goes on while they are answered.
template <typename RowAt>
class RowPrefetcher {
 public:
  RowPrefetcher(size_t count, size_t bytes, RowAt row_at)
      : count_(count),
        bytes_(std::min(bytes, kMostLinesOfARow * kLineBytes)),
        ahead_(kLinesAhead / std::bit_ceil((bytes_ + kLineBytes - 1) / kLineBytes)),
        row_at_(row_at) {
    // The first rows show whether rows start on a line: those with one float of state do not.
    for (size_t i = 0; i < std::min(kBurstRows, count); ++i)
      straddles_ |= reinterpret_cast<uintptr_t>(row_at(i)) % kLineBytes != 0;
    for (size_t first = 0; first < ahead_; first += kBurstRows) FetchBurst(first);
  }

  // Call it with each i in turn.
  void Reached(size_t i) const {
    if (i % kBurstRows == 0) FetchBurst(i + ahead_);
  }

 private:
  static constexpr size_t kBurstRows = 8;
  static constexpr size_t kLinesAhead = 64;
  // The hardware follows a longer row by itself.
  static constexpr size_t kMostLinesOfARow = 8;

  void FetchBurst(size_t first) const {
    const auto fetch = [&](size_t offset) {
      for (size_t i = first; i < std::min(first + kBurstRows, count_); ++i)
        PrefetchLine(row_at_(i), offset);
    };
    for (size_t offset = 0; offset < bytes_; offset += kLineBytes) fetch(offset);
    if (straddles_) fetch(bytes_ - 1);
  }

  size_t count_;
  size_t bytes_;
  // In rows, and a whole number of bursts.
  size_t ahead_;
  RowAt row_at_;
  // A row may reach into one line more than its size needs.
  bool straddles_ = bytes_ % kLineBytes != 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_PREFETCH_H_
