#include "ps/snapshot/keeper.h"

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// A setting that a snapshot lacks came with a later release, and is no difference.
std::optional<std::string> Difference(Settings job, const Settings& saved) {
  if (job.empty() != saved.empty()) {
    return saved.empty() ? "it is of `rowhouse serve`" : "it is of a training job";
  }
  std::erase_if(job, [&](const Setting& own) { return FindSetting(saved, own.name) == nullptr; });
  return FirstDifference(job, saved);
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
  if (order.keep) snapshots_.Keep(*order.keep);
  Shelf shelf{snapshots_.labels(), snapshots_.damage(), snapshots_.TakeFailure(), plan_.pace};
  last_kind_ = order.kind;
  if (order.kind == SnapshotOrder::Kind::kSave) {
    snapshots_.StartSave({order.label.step, order.label.id, job_, order.label.state});
  } else if (order.kind == SnapshotOrder::Kind::kRestore) {
    snapshots_.StartRestore(order.label.step);
  }
  return shelf;
}

}  // namespace rowhouse
