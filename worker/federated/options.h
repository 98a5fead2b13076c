#ifndef WORKER_FEDERATED_OPTIONS_H_
#define WORKER_FEDERATED_OPTIONS_H_

#include <cstdint>
#include <optional>

#include "ps/base/clock.h"
#include "ps/table/spec.h"

namespace rowhouse {

// What a federated job's scheduler and trainers all know.
struct FederationOptions {
  uint32_t trainers = 1;
  uint32_t rounds = 1;
  // The trainers that are sampled for a round, and the fewest whose updates make a step.
  uint32_t cohort = 1;
  uint32_t min_cohort = 1;
  // How long a live trainer may take over each answer; zero for no limit.
  Duration patience{};
  // By the trainers' rows, or else equally.
  bool weighted = true;
  std::optional<double> target_accuracy{};
  // Rounds between saved models; 0 for the last alone.
  uint32_t save_every = 0;
  // Under secure aggregation, the trainers that it takes to unmask a sum; otherwise 0.
  uint32_t secure_threshold = 0;
  Optimizer server_optimizer{.rate = 1};

  // A client's work in a round: `local_steps` batches or, if that is 0, `local_epochs` passes.
  uint32_t local_epochs = 1;
  uint32_t local_steps = 0;
  float prox_mu = 0;

  bool SavesAfter(uint32_t round) const { return save_every != 0 && round % save_every == 0; }
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_OPTIONS_H_
