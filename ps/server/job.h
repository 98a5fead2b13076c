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
  Job(uint32_t trainers, bool federated, Settings required)
      : trainers_(trainers),
        federated_(federated),
        stages_(federated ? 1 : trainers, Stage::kAwaited),
        required_(std::move(required)) {}

  // The first trainer to come says what the job is. Throws InputError, naming the field, for one
  // that disagrees. A scheduler, which `is_scheduler`, counts as trainer 0, and then there is no
  // other.
  void CheckAgreement(uint64_t trainer, uint32_t trainers, bool is_scheduler,
                      const Settings& settings) const;
  void Join(uint64_t trainer, bool is_scheduler, const Settings& settings);
  // The trainer has left, having failed or not.
  void Leave(uint64_t trainer) { stages_[trainer] = Stage::kGone; }

  // A trainer finishes only after the last barrier, so from then on the work of all is done.
  void MarkDone() { done_ = true; }
  bool done() const { return done_; }
  bool finished() const;

  // Every rollback starts a new generation, for which all trainers join again.
  uint64_t generation() const { return generation_; }
  void StartGeneration(uint64_t generation);

  bool Awaits(uint64_t trainer) const {
    return trainer < stages_.size() && stages_[trainer] == Stage::kAwaited;
  }
  std::vector<uint64_t> Awaited() const;

  // The trainers that are the job's members: none if they are a scheduler's participants.
  uint32_t own_trainers() const { return federated_ ? 0 : trainers_; }

  // As in "trainer 0, 2", for messages.
  std::string Name(const std::vector<uint64_t>& trainers) const;

 private:
  enum class Stage : uint8_t { kAwaited, kJoined, kGone };

  uint32_t trainers_;
  bool federated_;
  std::vector<Stage> stages_;
  Settings required_;
  std::optional<Settings> settings_;
  uint64_t generation_ = 0;
  bool done_ = false;
};

}  // namespace rowhouse

#endif  // PS_SERVER_JOB_H_
