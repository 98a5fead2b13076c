// The auto preset of the click models: sizes and rates by rule, and the number of passes by the
// log loss on held-out training rows.
#ifndef WORKER_JOB_CLICK_PRESET_H_
#define WORKER_JOB_CLICK_PRESET_H_

#include "worker/job/callbacks.h"
#include "worker/job/plan.h"

namespace rowhouse {

// The defaults to train with. Without `may_search` they follow from the config alone, so that
// trainers with different rows choose alike.
Settings ChooseClickSettings(const JobPlan& plan, const Dataset& data, bool may_search,
                             TrainCallbacks& callbacks);

}  // namespace rowhouse

#endif  // WORKER_JOB_CLICK_PRESET_H_
