#include "ps/snapshot/standalone_snapshots.h"

#include <glog/logging.h>
#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

// Waits for the last command, and gives its failure or nothing.
std::string StandaloneSnapshots::AwaitEnd() {
  manager_.Finish();
  return manager_.Execute({}).failure.value_or("");
}

std::optional<SnapshotLabel> StandaloneSnapshots::Restore() {
  manager_.Adopt({});
  coordinator_ = std::make_unique<SnapshotCoordinator>(std::vector{manager_.Execute({})}, 1,
                                                       SnapshotPace(), owner_.age());
  while (const std::optional<uint64_t> newest = coordinator_->newest()) {
    // That of step 0 is empty, so to fall back on it would be to lose all rows.
    if (newest == 0 && !coordinator_->damage().empty()) break;
    manager_.Execute({SnapshotCommand::Kind::kRestore, {.step = *newest}});
    if (const std::string damage = AwaitEnd(); !damage.empty()) {
      coordinator_->PassOver(damage);
      continue;
    }
    for (const std::string& damage : coordinator_->damage()) LOG(WARNING) << damage;
    restored_step_ = *newest;
    return manager_.Execute(SnapshotCommand::ReadLabel(*newest)).read;
  }
  coordinator_->CheckFreshStart(/*has_trained=*/false);
  return std::nullopt;
}

void StandaloneSnapshots::SaveIfDue() {
  EndSave();
  if (coordinator_->Due(step(), owner_.age())) StartSave(step());
}

void StandaloneSnapshots::StartSave(uint64_t step) {
  manager_.Execute(coordinator_->StartSave({.step = step, .state = owner_.state()}, owner_.age()));
}

void StandaloneSnapshots::EndSave() {
  if (!coordinator_->saving()) return;
  coordinator_->SaveEnded(AwaitEnd());
  manager_.Execute(coordinator_->Prune());
}

uint64_t StandaloneSnapshots::SaveLast() {
  manager_.Finish();
  EndSave();
  StartSave(std::max(step(), coordinator_->last_step() + 1));
  EndSave();
  if (const std::string& failure = coordinator_->last_failure(); !failure.empty()) {
    Fail<UncleanStop>("the last snapshot failed, so the pushes since the one before are lost: {}",
                      failure);
  }
  return coordinator_->last_step();
}

}  // namespace rowhouse
