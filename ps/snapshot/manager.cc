#include "ps/snapshot/manager.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

std::optional<std::string> Difference(const Settings& job, const Settings& saved) {
  if (job.empty() != saved.empty()) {
    return saved.empty() ? "it is of `rowhouse serve`" : "it is of a training job";
  }
  // One changed flag may change other settings, so the first alone could mislead.
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> differences = Differences(job, saved);
  if (differences.empty()) return std::nullopt;
  differences.resize(std::min(differences.size(), kMostNamed));
  return fmt::format("{}", fmt::join(differences, "; "));
}

}  // namespace

void SnapshotManager::Adopt(const Settings& job) {
  for (const SnapshotLabel& label : snapshots_.labels()) {
    const std::optional<std::string> difference = Difference(job, label.job);
    if (!difference) continue;
    Fail<InputError>(
        "{} holds another job's snapshot ({}); give that job's flags and data, or "
        "another $snapshot_dir",
        plan_.storage.folder.string(), *difference);
  }
  job_ = job;
}

SnapshotList SnapshotManager::Execute(const SnapshotCommand& command) {
  if (command.keep && command.sets_aside) snapshots_.SetAsideAllBut(*command.keep);
  if (command.keep) snapshots_.Keep(*command.keep);
  SnapshotList list{snapshots_.labels(), snapshots_.damage(), snapshots_.TakeFailure(), plan_.pace};
  if (command.reads_label) {
    const auto newest = std::ranges::lower_bound(list.labels, command.label.step, std::greater(),
                                                 &SnapshotLabel::step);
    if (newest != list.labels.end()) list.read = snapshots_.ReadLabel(newest->step);
  }
  last_kind_ = command.kind;
  if (command.kind == SnapshotCommand::Kind::kSave) {
    SnapshotLabel label = command.label;
    label.job = job_;
    snapshots_.StartSave(std::move(label));
  } else if (command.kind == SnapshotCommand::Kind::kRestore) {
    snapshots_.StartRestore(command.label.step);
  }
  return list;
}

}  // namespace rowhouse
