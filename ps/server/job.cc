#include "ps/server/job.h"

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {

void Job::CheckAgreement(uint64_t trainer, uint32_t trainers, const Settings& settings) const {
  if (trainers != stages_.size() || trainer >= trainers) {
    Fail<InputError>("--trainers is {} for trainer {}, but {} for the server; give all the same",
                     trainers, trainer, stages_.size());
  }
  for (const auto& [name, value] : required_) {
    const std::string* given = FindSetting(settings, name);
    if (given == nullptr || *given == value) continue;
    Fail<InputError>("--{} is {} for trainer {}, but {} for the server; give all the same", name,
                     *given, trainer, value);
  }
  if (!settings_) return;
  if (const auto field = FirstDifference(settings, *settings_)) {
    Fail<InputError>(
        "trainer {} disagrees with the first trainer to join: {}; give all trainers the same "
        "flags and data",
        trainer, *field);
  }
}

void Job::Join(uint64_t trainer, const Settings& settings) {
  settings_ = settings;
  stages_[trainer] = Stage::kJoined;
}

std::vector<uint32_t> Job::Awaited() const {
  std::vector<uint32_t> awaited;
  for (uint32_t trainer = 0; trainer < stages_.size(); ++trainer) {
    if (Awaits(trainer)) awaited.push_back(trainer);
  }
  return awaited;
}

void Job::StartGeneration(uint64_t generation) {
  generation_ = generation;
  std::fill(stages_.begin(), stages_.end(), Stage::kAwaited);
}

bool Job::finished() const {
  return done_ && std::find(stages_.begin(), stages_.end(), Stage::kJoined) == stages_.end();
}

}  // namespace rowhouse
