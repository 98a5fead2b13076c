// A batch's rows lie anywhere in memory, so loops over them ask for each some iterations early.
#ifndef PS_TABLE_PREFETCH_H_
#define PS_TABLE_PREFETCH_H_

#include <algorithm>
#include <cstddef>

namespace rowhouse {

inline constexpr size_t kPrefetchAhead = 24;

// The hardware follows a long row by itself after the first lines.
inline void PrefetchRow(const float* row, size_t width) {
  constexpr size_t kLineFloats = 16;
  const size_t floats = std::min(width, 8 * kLineFloats);
  for (size_t i = 0; i < floats; i += kLineFloats) __builtin_prefetch(row + i);
  __builtin_prefetch(row + floats - 1);
}

}  // namespace rowhouse

#endif  // PS_TABLE_PREFETCH_H_
