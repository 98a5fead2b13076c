#include "ps/snapshot/checkpoint_manager.h"

#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

CheckpointFolder CheckpointFolderOf(const SnapshotPlan& plan, ShardId shard) {
  const Path beside = plan.storage.folder.parent_path() / kCheckpointFolder;
  return {FileSystem(plan.storage.env), plan.checkpoint_dir.empty() ? beside : plan.checkpoint_dir,
          shard};
}

}  // namespace

void FailWithoutSnapshots() {
  Fail<InputError>(
      "checkpoints need a folder; start every server, or the embedded client, with a "
      "$snapshot_dir");
}

CheckpointManager::CheckpointManager(StandaloneSnapshots& snapshots, ShardId shard,
                                     TableSet& tables, std::function<void()> swapped)
    : standalone_(snapshots),
      snapshots_(snapshots.manager().snapshots()),
      tables_(tables),
      folder_(CheckpointFolderOf(snapshots.manager().plan(), shard)),
      keeps_records_(shard.index == 0),
      swapped_(std::move(swapped)) {}

void CheckpointManager::Poll() {
  if (scratch_ == nullptr && !snapshots_.busy()) standalone_.SaveIfDue();
}

std::optional<CheckpointReply> CheckpointManager::Run(const CheckpointCommand& command) {
  using enum CheckpointCommand::Kind;
  if (command.kind == kList) return CheckpointReply{.names = folder_.Whole()};
  if (command.kind == kRelease) {
    scratch_ = nullptr;
    started_ = false;
    return CheckpointReply();
  }
  if (scratch_ == nullptr) scratch_ = std::make_shared<Scratch>();
  if (!started_ && !snapshots_.busy()) {
    standalone_.EndSave();
    Start(command);
    started_ = true;
    has_task_ = snapshots_.busy() && command.kind != kPersist;
  }
  if (snapshots_.busy()) return std::nullopt;
  return Finish(command);
}

// An unfinished checkpoint may be another group's, unless the lock can be had.
std::vector<std::string> CheckpointManager::FindAbandoned() {
  if (!keeps_records_ || folder_.Unfinished().empty()) return {};
  try {
    scratch_->lock = folder_.TryLock();
  } catch (const Error&) {
    return {};  // A folder that may only be read still serves a restore.
  }
  return scratch_->lock != nullptr ? folder_.Unfinished() : std::vector<std::string>();
}

void CheckpointManager::LockFolder() {
  if (!keeps_records_ || scratch_->lock != nullptr) return;
  scratch_->lock = folder_.TryLock();
  if (scratch_->lock != nullptr) return;
  Fail(
      "other servers are taking or deleting a checkpoint in the same folder; try again, or give "
      "each group its own $checkpoint_dir");
}

void CheckpointManager::Start(const CheckpointCommand& command) {
  using enum CheckpointCommand::Kind;
  const auto on_the_folder = [&](const auto& task) {
    CheckCheckpointName(command.name);
    snapshots_.StartTask([task, folder = folder_, name = command.name] { task(folder, name); });
  };
  switch (command.kind) {
    case kReserve:
      scratch_->reply.names = FindAbandoned();
      return;
    case kBegin:
      LockFolder();
      return on_the_folder([identity = command.identity](auto& folder, auto& name) {
        folder.Begin(name, identity);
      });
    case kAttach:
      CheckAttachmentSize(scratch_->attachment.size() + command.bytes.size());
      scratch_->attachment += command.bytes;
      return;
    case kSave:
      CheckCheckpointName(command.name);
      return snapshots_.StartExport({.step = CheckpointFolder::kStep,
                                     .id = command.identity.id,
                                     .appendix = std::move(scratch_->attachment)},
                                    folder_.OwnPart(command.name));
    case kCommit:
      return on_the_folder(std::mem_fn(&CheckpointFolder::Commit));
    case kWithdraw:
      LockFolder();
      return on_the_folder([scratch = scratch_](auto& folder, auto& name) {
        scratch->reply.identity.id = folder.Withdraw(name);
      });
    case kRemove:
      return on_the_folder(
          [id = command.identity.id](auto& folder, auto& name) { folder.Remove(name, id); });
    case kFind:
      return on_the_folder([scratch = scratch_](auto& folder, auto& name) {
        scratch->reply.identity = folder.Find(name);
      });
    case kLoad:
      return StartLoad(command);
    case kFetch:
      scratch_->reply.bytes = scratch_->attachment.substr(scratch_->fetched, kAttachmentPiece);
      scratch_->fetched += scratch_->reply.bytes.size();
      return;
    case kSwap:
      return Swap();
    case kPersist:
      return standalone_.StartSave(standalone_.step());
    default:
      return;  // The rest concern only the clients' calls.
  }
}

void CheckpointManager::StartLoad(const CheckpointCommand& command) {
  CheckCheckpointName(command.name);
  scratch_ = std::make_shared<Scratch>();
  scratch_->loaded = tables_.NewReplacement();
  snapshots_.StartTask([folder = folder_, scratch = scratch_, command] {
    std::unique_ptr<TableSet> tables = std::move(scratch->loaded);
    scratch->attachment = folder.Load(command.name, command.identity, *tables);
    scratch->loaded = std::move(tables);
  });
}

void CheckpointManager::Swap() {
  if (scratch_->loaded == nullptr) Fail<InputError>("no checkpoint has been loaded");
  tables_.Swap(*scratch_->loaded);
  swapped_();
  scratch_->loaded = nullptr;
}

CheckpointReply CheckpointManager::Finish(const CheckpointCommand& command) {
  using enum CheckpointCommand::Kind;
  started_ = false;
  if (command.kind == kPersist) standalone_.EndSave();
  if (command.kind == kPersist && !standalone_.last_failure().empty()) {
    Fail(
        "the checkpoint was restored, but a restart would undo that; make room, and restore it "
        "again: {}",
        standalone_.last_failure());
  }
  try {
    if (has_task_) snapshots_.ThrowIfTaskFailed();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    if (command.kind == kSave)
      Fail("checkpoint {} was not saved: {}", Quote(command.name), error.what());
    if (command.kind == kFind || command.kind == kLoad)
      Fail("checkpoint {} was not restored, and nothing has changed: {}", Quote(command.name),
           error.what());
    throw;
  }
  return std::exchange(scratch_->reply, {});
}

}  // namespace rowhouse
