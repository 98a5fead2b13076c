// Trying settings out, in this process, on a sample of the training rows.
#ifndef TOOLS_TRAIN_TRIAL_H_
#define TOOLS_TRAIN_TRIAL_H_

#include <vector>

#include "tools/train/options.h"

namespace rowhouse {

// Two disjoint random samples of the rows, in memory and of bounded size.
struct TrialData {
  TrialData(const RowCache& rows, uint64_t seed);

  RowCache train;
  RowCache held_out;
};

// P@1 on the held-out rows after each pass. It ends at options.trainer.passes or, if `may_stop`,
// once the score has stopped rising. `network` has the numbers of words and tags.
std::vector<double> RunTrial(const TrainOptions& options, const TagSpaceConfig& network,
                             const TrialData& data, bool may_stop);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_TRIAL_H_
