// Trying settings out, in this process, on a sample of the training rows.
#ifndef WORKER_JOB_TRIAL_H_
#define WORKER_JOB_TRIAL_H_

#include <functional>
#include <span>
#include <vector>

#include "worker/job/callbacks.h"
#include "worker/job/plan.h"

namespace rowhouse {

// With more tags, a trial ranks a row's own among a sample of this many.
inline constexpr uint32_t kMostTrialTags = 2000;

// Two random samples of the rows that share no text, in memory and of bounded size. Each fold
// holds out other rows.
struct TrialData {
  static constexpr uint32_t kFolds = 6;

  TrialData(const RowCache& rows, uint64_t seed, uint32_t fold = 0);

  RowCache train;
  RowCache held_out;
};

// Is shown P@1 on the held-out rows after each pass so far.
using WantsMorePasses = std::function<bool(std::span<const double> scores)>;

// Returns those scores. It has no schedule, as its length is unknown, and ends after
// plan.trainer.passes, or when no more are wanted.
std::vector<double> RunTrial(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks,
                             const TrialData& sample, const WantsMorePasses& wants_more);

}  // namespace rowhouse

#endif  // WORKER_JOB_TRIAL_H_
