#include "ps/server/job.h"

#include <fmt/format.h>

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {

void Job::CheckAgreement(uint64_t trainer, uint32_t trainers, bool is_scheduler,
                         const Settings& settings) const {
  const std::string who = is_scheduler ? "the scheduler" : fmt::format("trainer {}", trainer);
  if (trainers != trainers_ || trainer >= (is_scheduler ? 1 : trainers)) {
    Fail<InputError>("--trainers is {} for {}, but {} for the server; give all the same", trainers,
                     who, trainers_);
  }
  if (is_scheduler != federated_ && (federated_ || settings_)) {
    Fail<InputError>("{} disagrees with the server's job on --strategy=fedavg; give all the same",
                     who);
  }
  for (const auto& [name, value] : required_) {
    const std::string* given = FindSetting(settings, name);
    if (given == nullptr || *given == value) continue;
    Fail<InputError>("--{} is {} for {}, but {} for the server; give all the same", name, *given,
                     who, value);
  }
  if (!settings_) return;
  if (const auto field = FirstDifference(settings, *settings_)) {
    Fail<InputError>(
        "{} disagrees with the first trainer to join: {}; give all trainers the same "
        "flags and data",
        who, *field);
  }
}

void Job::Join(uint64_t trainer, bool is_scheduler, const Settings& settings) {
  federated_ = is_scheduler;
  if (is_scheduler) stages_.resize(1);
  settings_ = settings;
  stages_[trainer] = Stage::kJoined;
}

std::vector<uint64_t> Job::Awaited() const {
  std::vector<uint64_t> awaited;
  for (uint32_t trainer = 0; trainer < stages_.size(); ++trainer) {
    if (Awaits(trainer)) awaited.push_back(trainer);
  }
  return awaited;
}

std::string Job::Name(const std::vector<uint64_t>& trainers) const {
  return federated_ ? "the scheduler" : fmt::format("trainer {}", fmt::join(trainers, ", "));
}

void Job::StartGeneration(uint64_t generation) {
  generation_ = generation;
  std::fill(stages_.begin(), stages_.end(), Stage::kAwaited);
}

bool Job::finished() const {
  return done_ && std::find(stages_.begin(), stages_.end(), Stage::kJoined) == stages_.end();
}

}  // namespace rowhouse
