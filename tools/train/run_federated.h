// The lives of a federated job's processes.
#ifndef TOOLS_TRAIN_RUN_FEDERATED_H_
#define TOOLS_TRAIN_RUN_FEDERATED_H_

#include <optional>

#include "tools/train/options.h"
#include "worker/federated/participant.h"
#include "worker/federated/scheduler.h"

namespace rowhouse {

// How the scheduler is reached.
struct SchedulerContact {
  Endpoint endpoint{};
  std::optional<ClientKeys> keys{};
};

// `listen` is called once the scheduler's data are loaded.
void RunScheduler(const TrainOptions& given, const RoleAssigner& assigner,
                  const std::function<std::unique_ptr<Transport>()>& listen);

void RunParticipant(const TrainOptions& given, const SchedulerContact& scheduler);

// Waits for the scheduler to give this node its flags. As a server it would be at `own`.
Settings RequestRole(const SchedulerContact& scheduler, const SessionOptions& patience,
                     const Endpoint& own);

// What those have in common with a simulation.
TrainerRegistryOptions TrainerRegistryOptionsFor(const TrainOptions& options, const Dataset* data);
SchedulerOptions SchedulerOptionsFor(const TrainOptions& options, const Dataset* data);
ParticipantOptions ParticipantOptionsFor(const TrainOptions& options, uint32_t trainer);
Registration RegistrationFor(const TrainOptions& options, uint32_t trainer, const Dataset& data,
                             const DataShape& shape, uint64_t rows);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_RUN_FEDERATED_H_
