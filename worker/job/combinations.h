#ifndef WORKER_JOB_COMBINATIONS_H_
#define WORKER_JOB_COMBINATIONS_H_

#include "worker/job/config.h"
#include "worker/job/plan.h"

namespace rowhouse {

// Throws InputError for settings that are each valid, but together cannot work or would not give
// the privacy that they promise.
void CheckCombination(const JobConfig& config, const JobPlan& plan);

}  // namespace rowhouse

#endif  // WORKER_JOB_COMBINATIONS_H_
