#include "ps/base/fail.h"
#include "ps/disk/file_system.h"
#include "ps/wire/job_errors.h"
#include "worker/driver/socket_driver.h"
#include "worker/job/data_source.h"
#include "worker/job/outputs.h"
#include "worker/job/resolve.h"
#include "worker/job/roles.h"
#include "worker/job/team_member.h"

namespace rowhouse {
namespace {

// A trainer with snapshots of its own holds this lock all its life. So a second one of that id is
// refused before it calls the servers, which would take it for a restart and dismiss the first.
FileSystem::Lock ClaimOwnFolder(const JobPlan& plan) {
  const SnapshotPlan& snapshots = plan.trainer.recovery.snapshots;
  if (!plan.servers || !snapshots.enabled() || !plan.trainer.strategy.keeps_tables())
    return nullptr;
  const FileSystem files;
  FileSystem::Lock lock;
  try {
    files.MakeLastingFolder(snapshots.storage.folder);
    lock = files.TryLock(snapshots.storage.folder / "TRAINER_LOCK");
  } catch (const Error&) {
    return nullptr;  // The snapshots will meet the same trouble, and then the job is told of it.
  }
  if (lock != nullptr) return lock;
  Fail<InputError>(
      "{} is in use by another trainer {}; stop that, or give each its own $trainer_id",
      snapshots.storage.folder.string(), plan.trainer.team.member);
}

Summary LoadAndTrain(const JobPlan& given, DataSource& source, SocketDriver& driver,
                     TrainCallbacks& callbacks) {
  OpenDevices(given);
  const Dataset& data = source.LoadForTrainer();
  CheckOutputs(given, given.trainer.team.member == 0);
  const JobPlan plan = source.ResolvePlan(callbacks);
  const JobModel model(plan, ShapeOf(data), &data);
  const std::unique_ptr<Feed> feed = source.rows().NewFeed(FeedPlanFor(plan.trainer));
  TeamMember member(plan, data, source.rows(), *feed, model, callbacks);
  plan.servers ? driver.Run(member.TrainOnServers(driver)) : member.TrainLocally();
  return member.summary();
}

}  // namespace

Summary RunTrainer(const JobPlan& plan, TrainCallbacks& callbacks) {
  const FileSystem::Lock lock = ClaimOwnFolder(plan);
  SocketDriver driver;
  DataSource source(plan);
  Summary summary;
  try {
    try {
      summary = LoadAndTrain(plan, source, driver, callbacks);
    } catch (const EarlierJobError& earlier) {
      if (plan.readers) throw;
      JobPlan told = plan;
      told.origin.first_release_job = earlier.job();
      told = WithDefaults(told, {});
      DataSource again(told);
      summary = LoadAndTrain(told, again, driver, callbacks);
    }
  } catch (const std::exception& error) {
    if (plan.servers) LeaveJob(driver, *plan.servers, error.what());
    source.Leave(error.what());
    throw;
  }
  driver.Close(std::nullopt);
  source.Leave("");
  return summary;
}

}  // namespace rowhouse
