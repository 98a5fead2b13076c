#include "ps/snapshot/keeper.h"

#include <fmt/format.h>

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

void Keeper::Adopt(const Settings& job) {
  for (const SnapshotLabel& label : snapshots_.labels()) {
    const std::optional<std::string> difference = Difference(job, label.job);
    if (!difference) continue;
    Fail<InputError>(
        "{} holds another job's snapshot ({}); give that job's flags and data, or "
        "another --snapshot_dir",
        plan_.storage.folder.string(), *difference);
  }
  job_ = job;
}

Shelf Keeper::CarryOut(const SnapshotOrder& order) {
  if (order.keep && order.sets_aside) snapshots_.SetAsideAllBut(*order.keep);
  if (order.keep) snapshots_.Keep(*order.keep);
  Shelf shelf{snapshots_.labels(), snapshots_.damage(), snapshots_.TakeFailure(), plan_.pace};
  if (order.reads_label) {
    const auto newest = std::ranges::lower_bound(shelf.labels, order.label.step, std::greater(),
                                                 &SnapshotLabel::step);
    if (newest != shelf.labels.end()) shelf.read = snapshots_.ReadLabel(newest->step);
  }
  last_kind_ = order.kind;
  if (order.kind == SnapshotOrder::Kind::kSave) {
    SnapshotLabel label = order.label;
    label.job = job_;
    snapshots_.StartSave(std::move(label));
  } else if (order.kind == SnapshotOrder::Kind::kRestore) {
    snapshots_.StartRestore(order.label.step);
  }
  return shelf;
}

}  // namespace rowhouse
