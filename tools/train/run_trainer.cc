#include "tools/train/run_trainer.h"

#include "ps/base/fail.h"
#include "ps/snapshot/file_system.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/devices.h"
#include "tools/train/outputs.h"
#include "tools/train/supply.h"
#include "tools/train/team_member.h"
#include "worker/driver/socket_driver.h"

namespace rowhouse {
namespace {

// A trainer with snapshots of its own holds this lock all its life. So a second one of that id is
// refused before it calls the servers, which would take it for a restart and dismiss the first.
FileSystem::Lock ClaimOwnFolder(const TrainOptions& options) {
  const SnapshotPlan& plan = options.trainer.recovery.snapshots;
  if (!options.servers || !plan.enabled() || !options.trainer.strategy.keeps_tables())
    return nullptr;
  const FileSystem files;
  FileSystem::Lock lock;
  try {
    files.MakeLastingFolder(plan.storage.folder);
    lock = files.TryLock(plan.storage.folder / "TRAINER_LOCK");
  } catch (const Error&) {
    return nullptr;  // The snapshots will meet the same trouble, and then the job is told of it.
  }
  if (lock != nullptr) return lock;
  Fail<InputError>(
      "{} is in use by another trainer {}; stop that, or give each its own --trainer_id",
      plan.storage.folder.string(), options.trainer.team.member);
}

void LoadAndTrain(const TrainOptions& given, Supply& supply, SocketDriver& driver) {
  OpenDevices(given);
  const Dataset& data = supply.LoadForTrainer();
  CheckOutputs(given, given.trainer.team.member == 0);
  const TrainOptions options = supply.Resolve();
  const auto subject =
      Subject::For(options, DataShape::Of(data), data.names ? &*data.names : nullptr);
  const std::unique_ptr<Feed> feed = supply.rows().NewFeed(FeedPlanFor(options.trainer));
  TeamMember member(options, data, supply.rows(), *feed, *subject);
  options.servers ? driver.Run(member.TrainOnServers(driver)) : member.TrainLocally();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  const FileSystem::Lock lock = ClaimOwnFolder(options);
  SocketDriver driver;
  Supply supply(options);
  try {
    LoadAndTrain(options, supply, driver);
  } catch (const std::exception& error) {
    if (options.servers) LeaveJob(driver, *options.servers, error.what());
    supply.Leave(error.what());
    throw;
  }
  driver.Close(std::nullopt);
  supply.Leave("");
  PrintLine("finish training");
}

}  // namespace rowhouse
