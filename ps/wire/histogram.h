#ifndef PS_WIRE_HISTOGRAM_H_
#define PS_WIRE_HISTOGRAM_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "ps/base/clock.h"

namespace rowhouse {

// How many things took how long.
struct Histogram {
  // In seconds. Dashboards name these bounds, so they stay.
  static constexpr std::array kBounds = {1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3,
                                         5e-3, 1e-2, 2e-2, 5e-2, 0.1,  0.2,  0.5,  1.0,
                                         2.0,  5.0,  10.0, 20.0, 50.0, 100.0};

  void Add(Duration duration) {
    const double taken = ToSeconds(duration);
    ++counts[std::ranges::lower_bound(kBounds, taken) - kBounds.begin()];
    seconds += taken;
  }

  uint64_t count() const { return std::accumulate(counts.begin(), counts.end(), uint64_t{0}); }

  // Each is of what took longer than the bound before its own. The last has no bound.
  std::array<uint64_t, kBounds.size() + 1> counts{};
  double seconds = 0;
};

}  // namespace rowhouse

#endif  // PS_WIRE_HISTOGRAM_H_
