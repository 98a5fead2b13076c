// Time. State machines take it as an argument; only the loops that drive them read a clock.
#ifndef PS_BASE_CLOCK_H_
#define PS_BASE_CLOCK_H_

#include <chrono>
#include <cstdint>

namespace rowhouse {

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::steady_clock::time_point;

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time Now() const = 0;
};

// The machine's monotonic clock.
const Clock& SystemClock();

// User and system time of this process so far, over all its threads.
double CpuSeconds();

inline double ToSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Rounded up, and no more than an int holds, which is 24 days.
inline int ToMilliseconds(Duration duration) {
  const int64_t count = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  return count < INT32_MAX ? static_cast<int>(count) : INT32_MAX;
}

inline Duration FromSeconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace rowhouse

#endif  // PS_BASE_CLOCK_H_
