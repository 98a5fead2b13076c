#include "worker/federated/sampling.h"

#include <algorithm>
#include <numeric>

#include "ps/base/hash.h"
#include "ps/base/interrupt.h"
#include "ps/base/random.h"

namespace rowhouse {

std::vector<uint32_t> SamplingOrder(uint32_t trainers, uint64_t seed, uint32_t round) {
  constexpr uint64_t kCohorts = 0x636f686f7274;  // apart from the seed's other uses
  std::vector<uint32_t> ids(trainers);
  std::iota(ids.begin(), ids.end(), 0);
  Random(Mix(Mix(seed, kCohorts), round)).Shuffle(ids);
  return ids;
}

std::vector<uint32_t> SampleCohort(const FederationOptions& federation, uint64_t seed,
                                   const TrainerList& trainers, uint32_t round) {
  std::vector<uint32_t> ids = SamplingOrder(federation.trainers, seed, round);
  std::erase_if(ids, [&](uint32_t id) { return !CanTrain(trainers[id]); });
  ids.resize(std::min<size_t>(ids.size(), federation.cohort));
  return ids;
}

std::vector<uint32_t> TimesSampled(const FederationOptions& federation, uint64_t seed,
                                   const TrainerList& trainers, uint32_t rounds) {
  const auto count = [&](const TrainerList& listed) {
    std::vector<uint32_t> times(federation.trainers);
    for (uint32_t round = 1; round <= rounds; ++round) {
      ThrowIfInterrupted();
      for (const uint32_t id : SampleCohort(federation, seed, listed, round)) ++times[id];
    }
    return times;
  };
  std::vector<uint32_t> most = count(trainers);
  if (std::ranges::all_of(trainers, &TrainerRegistry::Trainer::present)) return most;
  TrainerList all = trainers;
  for (TrainerRegistry::Trainer& trainer : all) {
    if (!trainer.present) trainer = {.present = true, .rows = 1};
  }
  std::ranges::transform(most, count(all), most.begin(), std::ranges::max);
  return most;
}

}  // namespace rowhouse
