// From a config to a plan. These are functions of their arguments alone, and open no file. What
// cannot work is an InputError that names the setting.
#ifndef WORKER_JOB_RESOLVE_H_
#define WORKER_JOB_RESOLVE_H_

#include "worker/job/callbacks.h"
#include "worker/job/config.h"
#include "worker/job/plan.h"

namespace rowhouse {

// All that needs no data, so that a wrong setting is refused before any are read.
JobPlan Resolve(const JobConfig& given, const Placement& placement = {});
// The rest: augmentation, and the auto preset, which trains trials and tells the callbacks of them.
// If a reader has run the preset, `chosen` is what it chose.
JobPlan Resolve(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks,
                const Settings* chosen = nullptr);
// The same job with other defaults. What was given stays.
JobPlan WithDefaults(const JobPlan& plan, const Settings& defaults);

bool IsFederated(const JobConfig& config);
bool PresetIsAuto(const JobConfig& config);
// Whether the chosen strategy reads that setting.
bool StrategyUses(const JobConfig& config, std::string_view name);
// Whether its loss gives each tag an axis.
bool HasAxes(const JobConfig& config);
// For a job whose trainers all get this config: under fedavg, deals the rows to them unless each
// has its own.
void PartitionByDefault(JobConfig& config);

// Parts of a plan, which other commands need too.
TextFormat TextFormatOf(const JobConfig& config);
TextOptions TextOptionsOf(const JobConfig& config);
ClickOptions ClickOptionsOf(const JobConfig& config);
PartitionOptions PartitionOf(const JobConfig& config);
// For the folder of that server or trainer.
SnapshotPlan SnapshotPlanOf(const JobConfig& config, std::string_view role, uint32_t index);
TierOptions TierOptionsOf(const JobConfig& config, uint32_t server);

// Those that take a mutable config also set the defaults that follow from other settings.
const ModelFamily& FamilyOf(JobConfig& config);
StrategyChoice ResolveStrategy(JobConfig& config, uint32_t trainers, bool dense_model);
std::optional<FederationOptions> ResolveFederation(JobConfig& config);
PrivacyOptions ResolvePrivacy(const JobConfig& config);

}  // namespace rowhouse

#endif  // WORKER_JOB_RESOLVE_H_
