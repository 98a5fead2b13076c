#include "worker/job/federated_options.h"

#include <string>
#include <vector>

#include "ps/base/random.h"
#include "worker/job/job_data.h"

namespace rowhouse {
namespace {

// What the scheduler and every trainer must have alike.
Settings FederatedSettings(const JobPlan& plan) {
  Settings job = plan.settings;
  // A scheduler may have no data to decide by, so only the flag counts.
  std::erase_if(job, [](const Setting& setting) { return setting.name == "augment"; });
  if (plan.augment) job.push_back({"augment", *plan.augment ? "1" : "0"});
  job.push_back({"trainers", std::to_string(plan.federation->trainers)});
  return job;
}

}  // namespace

TrainerRegistryOptions TrainerRegistryOptionsFor(const JobPlan& plan, const Dataset* data) {
  TrainerRegistryOptions registry{.trainers = plan.federation->trainers,
                                  .settings = FederatedSettings(plan),
                                  .incarnation = UniqueNumber() | 1,
                                  .timeout = plan.servers->timeout};
  if (data != nullptr) registry.shape = ShapeOf(*data);
  return registry;
}

SchedulerOptions SchedulerOptionsFor(const JobPlan& plan, const Dataset* data) {
  SchedulerOptions scheduler{*plan.federation, plan.trainer.seed, *plan.servers,
                             plan.trainer.recovery};
  scheduler.recovery.job = FederatedSettings(plan);
  scheduler.plans_rounds = plan.privacy.epsilon > 0;
  if (data != nullptr && data->columns) scheduler.columns = data->columns->ToJson();
  scheduler.has_dp = plan.privacy.enabled();
  if (plan.federation->target_accuracy && data != nullptr && data->test)
    scheduler.test_rows = data->test->fingerprint();
  return scheduler;
}

ParticipantOptions ParticipantOptionsFor(const JobPlan& plan, uint32_t trainer) {
  return {*plan.federation, plan.privacy,  trainer,
          plan.trainer,     *plan.servers, RecordOptionsFor(plan, trainer)};
}

Registration RegistrationFor(const JobPlan& plan, uint32_t trainer, const Dataset& data,
                             const DataShape& shape, uint64_t rows) {
  Registration registration;
  registration.settings = InTurn(FederatedSettings(plan));
  registration.shape = ToMessage(shape);
  registration.rows = rows;
  // Under a partition all have skipped the same rows.
  if (!plan.hides_rows() && !(plan.partition && trainer != 0))
    registration.rows_skipped = data.rows_skipped;
  registration.saves = plan.federation->save_every != 0 && !plan.quiet;
  registration.servers = JoinEndpoints(plan.servers->servers);
  return registration;
}

}  // namespace rowhouse
