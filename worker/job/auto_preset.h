// Settings chosen for the data: by rule from the numbers of tags and rows, and by trials on a
// held-out slice of the training rows. The choices are a function of those rows and the config, so
// all trainers of a job make the same. They may change from release to release.
#ifndef WORKER_JOB_AUTO_PRESET_H_
#define WORKER_JOB_AUTO_PRESET_H_

#include "worker/job/callbacks.h"
#include "worker/job/plan.h"

namespace rowhouse {

// Returns the plan to train with, and logs what was chosen.
JobPlan ChooseSettings(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks);

// What a reader passes on of a plan that it has chosen.
Settings ChoicesOf(const JobPlan& plan);

// The plan to train with, given those. What was given still wins.
JobPlan AdoptSettings(const JobPlan& plan, Settings chosen, const Dataset& data);

}  // namespace rowhouse

#endif  // WORKER_JOB_AUTO_PRESET_H_
