// Which trainers take part in which round. It follows from the seed and from who is present.
#ifndef WORKER_FEDERATED_SAMPLING_H_
#define WORKER_FEDERATED_SAMPLING_H_

#include <cstdint>
#include <vector>

#include "worker/federated/options.h"
#include "worker/federated/trainer_registry.h"

namespace rowhouse {

// By id.
using TrainerList = std::vector<TrainerRegistry::Trainer>;

inline bool CanTrain(const TrainerRegistry::Trainer& trainer) {
  return trainer.present && trainer.rows > 0;
}

// The trainers in the order in which a round would like to have them.
std::vector<uint32_t> SamplingOrder(uint32_t trainers, uint64_t seed, uint32_t round);

// The first in that order that can train, up to a full cohort.
std::vector<uint32_t> SampleCohort(const FederationOptions& federation, uint64_t seed,
                                   const TrainerList& trainers, uint32_t round);

// The most that each trainer is sampled in that many rounds, whether the absent ones come at once
// or never.
std::vector<uint32_t> TimesSampled(const FederationOptions& federation, uint64_t seed,
                                   const TrainerList& trainers, uint32_t rounds);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_SAMPLING_H_
