#ifndef PS_SERVER_JOB_H_
#define PS_SERVER_JOB_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

// A training job as one of its servers sees it: what it is, and how far each trainer has come.
class Job {
 public:
  Job(uint32_t trainers, Settings required)
      : stages_(trainers, Stage::kAwaited), required_(std::move(required)) {}

  // The first trainer to come says what the job is. Throws InputError, naming the field, for one
  // that disagrees.
  void CheckAgreement(uint64_t trainer, uint32_t trainers, const Settings& settings) const;
  void Join(uint64_t trainer, const Settings& settings);
  void Finish(uint64_t trainer) { stages_[trainer] = Stage::kFinished; }

  bool Awaits(uint64_t trainer) const {
    return trainer < stages_.size() && stages_[trainer] == Stage::kAwaited;
  }
  std::vector<uint32_t> Awaited() const;
  bool finished() const;

 private:
  enum class Stage : uint8_t { kAwaited, kJoined, kFinished };

  std::vector<Stage> stages_;
  Settings required_;
  std::optional<Settings> settings_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_JOB_H_
