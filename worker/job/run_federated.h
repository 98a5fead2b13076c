// What a federated job's processes have in common with a simulation of it.
#ifndef WORKER_JOB_RUN_FEDERATED_H_
#define WORKER_JOB_RUN_FEDERATED_H_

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

#endif  // WORKER_JOB_RUN_FEDERATED_H_
