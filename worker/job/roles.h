// What a process does in each role, from its start to its end.
#ifndef WORKER_JOB_ROLES_H_
#define WORKER_JOB_ROLES_H_

#include <functional>
#include <stop_token>

#include "ps/wire/transport.h"
#include "worker/federated/role_assigner.h"
#include "worker/job/callbacks.h"
#include "worker/job/job_data.h"
#include "worker/job/summary.h"

namespace rowhouse {

class PageSource;

// How the scheduler is reached.
struct SchedulerContact {
  Endpoint endpoint{};
  std::optional<ClientKeys> keys{};
};

// In a local run too.
Summary RunTrainer(const JobPlan& plan, TrainCallbacks& callbacks);
// A trainer of a federated job.
Summary RunParticipant(const JobPlan& given, const SchedulerContact& scheduler,
                       TrainCallbacks& callbacks);
// `listen` is called once the scheduler's data are loaded.
Summary RunScheduler(const JobPlan& given, const RoleAssigner& assigner,
                     const std::function<std::unique_ptr<Transport>()>& listen,
                     TrainCallbacks& callbacks);
// Loads the data, and serves them until the trainers have ended.
void RunReader(const JobPlan& plan, Transport& sockets, TrainCallbacks& callbacks);

// Waits for the scheduler to give a node without a role its settings, and takes those that the
// config leaves open. As a server the node would be at `own`.
void RequestRole(JobConfig& config, const Endpoint& own, std::stop_token cancel = {});
// The settings that a scheduler passes on to such nodes.
std::vector<std::string_view> SettingsForNodes(const JobConfig& config);

// What a reader has in common with a simulation. The data must outlive the source.
PageSource PageSourceOf(const JobData& data, const JobPlan& plan);

}  // namespace rowhouse

#endif  // WORKER_JOB_ROLES_H_
