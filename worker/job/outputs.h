// Refusing now what would otherwise fail after a pass or a round.
#ifndef WORKER_JOB_OUTPUTS_H_
#define WORKER_JOB_OUTPUTS_H_

#include <functional>

#include "worker/job/config.h"
#include "worker/job/job_model.h"

namespace rowhouse {

// The summary's place, and the model's if this process saves.
void CheckOutputs(const JobPlan& plan, bool saves);

// The option names a file that will be published by renaming: it must not be a folder, link or
// device.
void CheckOutputFile(const AnyOption& option);

// Refuses a folder that lacks the room for one model. Warns if it lacks that for all the epochs,
// from 1 to `last`, that the run `saves`, or holds others from an earlier run.
void CheckModelFolder(const Path& folder, const JobModel& model, uint32_t last,
                      const std::function<bool(uint32_t)>& saves);

}  // namespace rowhouse

#endif  // WORKER_JOB_OUTPUTS_H_
