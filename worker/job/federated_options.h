// From a plan to the options of a federated job's parts, for real processes and for a simulation.
#ifndef WORKER_JOB_FEDERATED_OPTIONS_H_
#define WORKER_JOB_FEDERATED_OPTIONS_H_

#include "worker/federated/participant.h"
#include "worker/federated/scheduler.h"
#include "worker/job/plan.h"

namespace rowhouse {

TrainerRegistryOptions TrainerRegistryOptionsFor(const JobPlan& plan, const Dataset* data);
SchedulerOptions SchedulerOptionsFor(const JobPlan& plan, const Dataset* data);
ParticipantOptions ParticipantOptionsFor(const JobPlan& plan, uint32_t trainer);
Registration RegistrationFor(const JobPlan& plan, uint32_t trainer, const Dataset& data,
                             const DataShape& shape, uint64_t rows);

}  // namespace rowhouse

#endif  // WORKER_JOB_FEDERATED_OPTIONS_H_
