#include "ps/snapshot/coordinator.h"

#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/snapshot/folder.h"

namespace rowhouse {
namespace {

size_t CountAfter(uint64_t step, const SnapshotList& list) {
  return std::ranges::count_if(list.labels, [&](const auto& label) { return label.step > step; });
}

}  // namespace

SnapshotCoordinator::SnapshotCoordinator(std::vector<SnapshotList> lists, size_t servers,
                                         SnapshotPace pace, Duration now)
    : lists_(std::move(lists)),
      servers_(servers),
      pace_(pace.Or(lists_[0].pace).Or(kDefaultSnapshotPace)),
      last_time_(now) {
  for (const SnapshotLabel& label : lists_[0].labels) {
    const auto has_it = [&](const SnapshotList& list) {
      return std::ranges::any_of(list.labels, [&](const SnapshotLabel& own) {
        return own.step == label.step && own.id == label.id;
      });
    };
    if (std::ranges::all_of(lists_, has_it)) kept_.push_back(label.step);
  }
  for (const SnapshotList& list : lists_)
    damage_.insert(damage_.end(), list.damage.begin(), list.damage.end());
  last_step_ = newest().value_or(0);
  if (!kept_.empty()) FindStaleFolder();
}

std::string SnapshotCoordinator::FolderName(size_t list) const {
  return list < servers_ ? fmt::format("{}{}", kServerPrefix, list)
                         : fmt::format("{}{}", kTrainerPrefix, list - servers_);
}

// A kill during a save leaves one snapshot that not all have, and so does each damaged one.
void SnapshotCoordinator::FindStaleFolder() {
  size_t most = 0;
  for (const SnapshotList& list : lists_) most = std::max(most, CountAfter(kept_[0], list));
  for (size_t i = 0; i < lists_.size() && stale_folder_.empty(); ++i) {
    const size_t found = CountAfter(kept_[0], lists_[i]) + lists_[i].damage.size();
    if (found + 1 >= most) continue;
    stale_folder_ = fmt::format("the folder {} lacks {} snapshots that others have", FolderName(i),
                                most - found);
  }
}

std::optional<uint64_t> SnapshotCoordinator::newest() const {
  return kept_.empty() ? std::nullopt : std::optional(kept_[0]);
}

void SnapshotCoordinator::PassOver(const std::string& damage) {
  damage_.push_back(damage);
  kept_.erase(kept_.begin());
  last_step_ = newest().value_or(0);
}

void SnapshotCoordinator::CheckFreshStart(bool has_trained) const {
  // A job that died while it took its first snapshot has lost nothing.
  for (const SnapshotList& list : lists_) has_trained |= CountAfter(0, list) > 0;
  if (damage_.empty() && !has_trained) return;
  std::string problem = "no step is in the folders of all processes";
  const auto empty = std::ranges::find_if(lists_, [](auto& list) { return list.labels.empty(); });
  if (empty != lists_.end())
    problem += fmt::format(" ({} is empty)", FolderName(empty - lists_.begin()));
  Fail<InputError>(
      "no snapshot is usable, and nothing was deleted: {}. Check each process's $snapshot_dir, "
      "or give a new one to start afresh",
      damage_.empty() ? problem : damage_[0]);
}

SnapshotCommand SnapshotCoordinator::DiscardNewer() const {
  return {.keep = kept_, .sets_aside = !stale_folder_.empty()};
}

bool SnapshotCoordinator::Due(uint64_t step, Duration now) const {
  // After a failure, the timer tries again even if nothing has changed.
  const bool retry =
      !saving_ && !last_failure_.empty() && now - last_time_ >= kDefaultSnapshotPace.interval;
  return retry || pace_.Due(last_step_, now - last_time_, step);
}

SnapshotCommand SnapshotCoordinator::StartSave(SnapshotLabel label, Duration now) {
  CHECK(!saving_);
  saving_ = true;
  last_step_ = label.step;
  last_time_ = now;
  return {SnapshotCommand::Kind::kSave, std::move(label), kept_};
}

void SnapshotCoordinator::SaveEnded(const std::string& failure) {
  saving_ = false;
  last_failure_ = failure;
  LOG_IF(WARNING, !failure.empty())
      << "the snapshot of step " << last_step_ << " failed: " << failure;
  if (!failure.empty()) return;
  kept_.insert(kept_.begin(), last_step_);
  kept_.resize(std::min<size_t>(kept_.size(), pace_.keep));
}

}  // namespace rowhouse
