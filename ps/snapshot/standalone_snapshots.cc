#include "ps/snapshot/standalone_snapshots.h"

#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

namespace {

// The state from which a log without a snapshot starts. It depends on the shard, so that no other
// can replay that log.
uint64_t StateWithoutTables(ShardId shard) {
  return shard.count == 1 ? 1 : Mix(shard.index, shard.count);
}

}  // namespace

bool StandaloneSnapshots::IsAllInLog() const {
  const LogFolder folder = log_folder();
  return log_.durable() && log_.failure().empty() && !log_.needs_snapshot() &&
         folder.files.Exists(folder.path);
}

void StandaloneSnapshots::RefuseLogOfLoneServer() const {
  const LogFolder folder = log_folder();
  ReadLog(folder.files, folder.path, {.state = StateWithoutTables({})}, [&](const Frame&) {
    Fail<InputError>(
        "{} holds the log of a server that ran alone, and this is one of {}; start it alone and "
        "stop it, then use `rowhouse redeal`",
        folder.path.native(), owner_.shard.count);
  });
}

// Waits for the last command, and gives its failure or nothing.
std::string StandaloneSnapshots::AwaitEnd() {
  manager_.Finish();
  return manager_.Execute({}).failure.value_or("");
}

std::optional<SnapshotLabel> StandaloneSnapshots::Restore() {
  manager_.Adopt({});
  coordinator_ = std::make_unique<SnapshotCoordinator>(std::vector{manager_.Execute({})}, 1,
                                                       SnapshotPace(), owner_.age());
  const LogFolder folder = log_folder();
  const Path first_segment = SegmentPath(folder.path, 0);
  const bool log_is_whole =
      folder.files.Exists(first_segment) && folder.files.Size(first_segment) > 0;
  while (const std::optional<uint64_t> newest = coordinator_->newest()) {
    // The snapshot of step 0 is empty, so to fall back on it would be to lose all rows.
    if (newest == 0 && !coordinator_->damage().empty() && !log_is_whole) break;
    manager_.Execute({SnapshotCommand::Kind::kRestore, {.step = *newest}});
    if (const std::string damage = AwaitEnd(); !damage.empty()) {
      coordinator_->PassOver(damage);
      continue;
    }
    for (const std::string& damage : coordinator_->damage()) LOG(WARNING) << damage;
    restored_step_ = *newest;
    SnapshotLabel label = manager_.Execute(SnapshotCommand::ReadLabel(*newest)).read.value();
    restored_position_ = label.log;
    // A snapshot from an earlier release, or from `redeal`, names no state of the log.
    if (label.log.state == 0) restored_position_.state = Mix(label.step, label.id);
    return label;
  }
  if (!log_is_whole) coordinator_->CheckFreshStart(/*has_trained=*/false);
  if (owner_.shard.count > 1) RefuseLogOfLoneServer();
  for (const std::string& damage : coordinator_->damage()) LOG(WARNING) << damage;
  restored_position_.state = StateWithoutTables(owner_.shard);
  return std::nullopt;
}

LogFolder StandaloneSnapshots::log_folder() const {
  return {FileSystem(manager_.plan().storage.env), manager_.folder(), manager_.plan().durability};
}

bool StandaloneSnapshots::Replay(LogFolder folder,
                                 const std::function<void(std::string_view)>& take_sessions) {
  const bool is_read_only = folder.read_only;
  const uint64_t commits = log_.Recover(std::move(folder), restored_position_, take_sessions);
  if (!is_read_only) restored_step_ += commits;
  return commits > 0;
}

void StandaloneSnapshots::SaveIfDue() {
  EndSave();
  const bool log_asks = log_.is_long() || (log_.needs_snapshot() && log_.failure().empty());
  if (log_asks || coordinator_->Due(step(), owner_.age())) StartSave(step());
}

void StandaloneSnapshots::StartSave(uint64_t step) {
  std::string state = owner_.state();
  manager_.Execute(coordinator_->StartSave(
      {.step = step, .state = std::move(state), .log = log_.BeginSnapshot()}, owner_.age()));
}

void StandaloneSnapshots::EndSave() {
  if (!coordinator_->saving()) return;
  coordinator_->SaveEnded(AwaitEnd());
  log_.EndSnapshot(last_failure());
  manager_.Execute(coordinator_->Prune());
}

uint64_t StandaloneSnapshots::SaveLast() {
  manager_.Finish();
  EndSave();
  const bool was_all_in_log = IsAllInLog();
  restored_step_ += std::max(step(), coordinator_->last_step() + 1) - step();
  StartSave(step());
  EndSave();
  if (const std::string& failure = coordinator_->last_failure();
      !failure.empty() && !(was_all_in_log && IsAllInLog())) {
    Fail<UncleanStop>("the last snapshot failed, so the pushes since the one before are lost: {}",
                      failure);
  }
  return coordinator_->last_step();
}

}  // namespace rowhouse
