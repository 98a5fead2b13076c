// What the auto presets of text and of clicks have in common.
#ifndef WORKER_JOB_BATCH_RULE_H_
#define WORKER_JOB_BATCH_RULE_H_

#include <algorithm>
#include <cstdint>

#include "worker/job/config.h"
#include "worker/job/plan.h"

namespace rowhouse {

struct BatchChoice {
  uint64_t batch_size = 0;
  // The examples whose gradients are averaged into one step.
  double in_a_step = 0;
};

// `whole` is the best size for one trainer on one device. It is divided among the batches and the
// devices that compute at once, unless the user has given a size.
inline BatchChoice ChooseBatch(const JobConfig& config, uint64_t whole, BatchesTogether together) {
  const uint64_t batch =
      config.batch_size.given()
          ? *config.batch_size
          : std::max<uint64_t>(whole / together.at_once / *config.num_devices, 4);
  return {batch, static_cast<double>(batch * together.in_a_mean * *config.num_devices)};
}

}  // namespace rowhouse

#endif  // WORKER_JOB_BATCH_RULE_H_
