// Trying settings out, in this process, on a sample of the training rows.

#ifndef WORKER_JOB_TRIAL_H_
#define WORKER_JOB_TRIAL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/calibration.h"
#include "worker/job/callbacks.h"
#include "worker/job/plan.h"

namespace rowhouse {

// Two samples of the rows that share no text, of bounded size. Each fold holds out other rows. They
// do not depend on the seed, so that the preset's choices do not either.
struct TrialData {
  // The budget of a trial, in words of its training rows.
  static constexpr uint64_t kMostCells = 400'000;

  TrialData(const Dataset& all, uint32_t fold);

  // Its words are those of its training rows, in their old order, and its test rows are held out.
  Dataset data;
  // Kept from trial to trial.
  std::shared_ptr<const SubwordIndex> subwords;
};

// How a model did on held-out rows.
struct TrialScores {
  // For each row that has tags: what it counts for, and that again if its best tag was right.
  std::vector<float> weights;
  std::vector<float> hits;
  Calibrator calibrator;

  double accuracy() const;
};

// Is shown the scores after a third of the passes, and says whether the rest are worth running.
using IsPromising = std::function<bool(const TrialScores& early)>;

// Adds the final scores to `scores`. Returns false, and adds none, if `is_promising` ends it early.
bool RunTrial(const JobPlan& plan, TrialData& sample, TrainCallbacks& callbacks,
              const IsPromising& is_promising, TrialScores& scores);

}  // namespace rowhouse

#endif  // WORKER_JOB_TRIAL_H_
