#include "ps/base/clock.h"

#include <ctime>

namespace rowhouse {

const Clock& SystemClock() {
  class Steady : public Clock {
    Time Now() const override { return std::chrono::steady_clock::now(); }
  };
  static const Steady clock;
  return clock;
}

double CpuSeconds() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return ToSeconds(std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec));
}

}  // namespace rowhouse
