#ifndef WORKER_RUN_SCHEDULE_H_
#define WORKER_RUN_SCHEDULE_H_

#include <cmath>
#include <cstdint>
#include <vector>

#include "ps/table/spec.h"

namespace rowhouse {

// A table's Schedule in shares of a run, for as long as the run's length is unknown.
struct RunSchedule {
  double warmup = 0;
  std::vector<double> drops{};
  bool decay = false;

  Schedule InSteps(uint64_t steps) const {
    const auto step_at = [&](double share) -> uint64_t {
      return std::llround(share * static_cast<double>(steps));
    };
    Schedule schedule{.warmup_steps = step_at(warmup), .decay_steps = decay ? steps : 0};
    for (const double drop : drops) schedule.drop_steps.push_back(step_at(drop));
    return schedule;
  }
};

}  // namespace rowhouse

#endif  // WORKER_RUN_SCHEDULE_H_
