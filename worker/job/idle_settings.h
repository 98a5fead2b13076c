#ifndef WORKER_JOB_IDLE_SETTINGS_H_
#define WORKER_JOB_IDLE_SETTINGS_H_

#include "worker/job/config.h"

namespace rowhouse {

// Logs the given settings that the chosen strategy, model and optimiser do not use.
void WarnOfIdleSettings(const JobConfig& given);
void WarnOfIdlePartitionSettings(const JobConfig& config);

}  // namespace rowhouse

#endif  // WORKER_JOB_IDLE_SETTINGS_H_
