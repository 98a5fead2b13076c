#include "ps/snapshot/snapshots.h"

#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"
#include "ps/snapshot/restorer.h"
#include "ps/snapshot/saver.h"

namespace rowhouse {
namespace {

// For the list of labels: the states of a hundred snapshots could take gigabytes.
SnapshotLabel WithoutState(const SnapshotLabel& label) { return {label.step, label.id, label.job}; }

std::string TextOf(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

class Snapshots::Impl {
 public:
  Impl(const SnapshotOptions& options, ShardId shard, TableSet& tables)
      : shard_(shard),
        tables_(tables),
        folder_(FileSystem(options.env), options.folder, shard),
        disk_(options.background),
        saver_(folder_, disk_, tables) {
    for (FoundSnapshot& found : FindSnapshots(folder_.files(), folder_.path())) {
      if (found.contents) {
        labels_.push_back(WithoutState(found.contents->label));
      } else {
        NoteDamage(found.step, found.damage);
      }
    }
  }

  ~Impl() {
    if (restorer_) disk_.Drain();
  }

  const std::vector<SnapshotLabel>& labels() const { return labels_; }
  const std::vector<std::string>& damage() const { return damage_; }
  bool busy() const { return current_.has_value() || runs_task_; }
  std::optional<std::string> TakeFailure() { return std::exchange(failure_, std::nullopt); }

  SnapshotLabel ReadLabel(uint64_t step) const {
    return ReadContents(folder_.files(), SnapshotPath(folder_.path(), step)).label;
  }

  void StartSave(SnapshotLabel label) {
    Start(WithoutState(label));
    const auto previous = FirstBefore(label.step);
    saver_.Start(shard_, std::move(label),
                 previous != labels_.end() ? std::optional(previous->step) : std::nullopt);
  }

  void StartRestore(uint64_t step) {
    Start({.step = step});
    saver_.Reset();
    tables_.Clear();
    restorer_.emplace(folder_.files(), SnapshotPath(folder_.path(), step), disk_, tables_);
  }

  void StartExport(SnapshotLabel label, const Path& folder) {
    StartTask([] {});
    exports_ = true;
    saver_.StartExport(shard_, std::move(label), folder);
  }

  void StartTask(std::function<void()> task) {
    CHECK(!busy());
    runs_task_ = true;
    exports_ = false;
    disk_.Post(std::move(task));
  }

  void ThrowIfTaskFailed() const {
    try {
      if (task_failure_) std::rethrow_exception(task_failure_);
    } catch (const Error&) {
      throw;
    } catch (const std::exception&) {
      throw Error(TextOf(task_failure_));
    }
  }

  bool Work() { return busy() && ((restorer_ ? Restore() : Save()) || disk_.Help()); }

  void Finish() {
    while (busy()) {
      if (!Work()) disk_.Advance();
    }
  }

  void Keep(std::span<const uint64_t> steps) {
    CHECK(!busy());
    std::vector<uint64_t> all = damaged_steps_;
    for (const SnapshotLabel& label : labels_) all.push_back(label.step);
    for (const uint64_t step : all) {
      if (std::ranges::find(steps, step) == steps.end()) Delete(step);
    }
    while (disk_.Help()) {
    }
  }

  void SetAsideAllBut(std::span<const uint64_t> steps) {
    CHECK(!busy());
    for (const SnapshotLabel& label : std::vector(labels_)) {
      if (std::ranges::count(steps, label.step) > 0) continue;
      folder_.SetAside(label.step, label.id);
      Forget(label.step);
    }
  }

 private:
  void Start(SnapshotLabel label) {
    CHECK(!busy());
    current_ = std::move(label);
    failure_.reset();
  }

  bool Save() {
    if (!saver_.done()) return saver_.Work();
    if (!disk_.idle()) return false;
    if (std::exchange(runs_task_, false)) {
      task_failure_ = disk_.TakeFailure();
      if (task_failure_ && exports_) saver_.Reset();
      return true;
    }
    const uint64_t step = current_->step;
    if (const auto cause = disk_.TakeFailure()) {
      failure_ = fmt::format("the snapshot of step {} was not saved: {}", step, TextOf(cause));
      saver_.Reset();
      disk_.Help();
    } else {
      Forget(step);
      labels_.insert(FirstBefore(step), std::move(*current_));
    }
    current_.reset();
    return true;
  }

  bool Restore() {
    const uint64_t step = current_->step;
    bool progressed = true;
    std::optional<std::string> damage;
    try {
      damage = DamageMetBy([&] { progressed = restorer_->Work(); });
    } catch (const std::exception&) {
      EndRestore(/*keeps_tables=*/false);
      Fail("{} cannot be restored, and nothing was deleted: {}",
           SnapshotPath(folder_.path(), step).native(), TextOf(std::current_exception()));
    }
    if (damage) {
      Forget(step);
      failure_ = NoteDamage(step, *damage);
    }
    if (damage || restorer_->done()) EndRestore(/*keeps_tables=*/!damage);
    return progressed;
  }

  void EndRestore(bool keeps_tables) {
    disk_.Drain();
    disk_.TakeFailure();
    if (!keeps_tables) tables_.Clear();
    restorer_.reset();
    current_.reset();
  }

  // A snapshot that stays costs only room, and the next process to have the folder finds it.
  void Delete(uint64_t step) {
    Forget(step);
    disk_.Post([this, step] {
      try {
        folder_.Delete(step);
      } catch (const Error& error) {
        VLOG(1) << error.what();
      }
    });
  }

  std::vector<SnapshotLabel>::iterator FirstBefore(uint64_t step) {
    return std::ranges::upper_bound(labels_, step, std::greater(), &SnapshotLabel::step);
  }

  const std::string& NoteDamage(uint64_t step, std::string_view cause) {
    damaged_steps_.push_back(step);
    return damage_.emplace_back(
        fmt::format("the snapshot of step {} cannot be used: {}", step, cause));
  }

  void Forget(uint64_t step) {
    std::erase_if(labels_, [&](const SnapshotLabel& label) { return label.step == step; });
    const auto damaged = std::ranges::find(damaged_steps_, step);
    if (damaged == damaged_steps_.end()) return;
    damage_.erase(damage_.begin() + (damaged - damaged_steps_.begin()));
    damaged_steps_.erase(damaged);
  }

  ShardId shard_;
  TableSet& tables_;
  OwnFolder folder_;
  DiskQueue disk_;
  Saver saver_;
  std::optional<Restorer> restorer_;

  std::vector<SnapshotLabel> labels_;
  std::vector<std::string> damage_;
  // One for each line of damage.
  std::vector<uint64_t> damaged_steps_;
  // What is being saved or restored.
  std::optional<SnapshotLabel> current_;
  std::optional<std::string> failure_;
  // An export is a task too.
  bool runs_task_ = false;
  bool exports_ = false;
  std::exception_ptr task_failure_;
};

Snapshots::Snapshots(const SnapshotOptions& options, ShardId shard, TableSet& tables)
    : impl_(std::make_unique<Impl>(options, shard, tables)) {}
Snapshots::~Snapshots() = default;

const std::vector<SnapshotLabel>& Snapshots::labels() const { return impl_->labels(); }
const std::vector<std::string>& Snapshots::damage() const { return impl_->damage(); }
SnapshotLabel Snapshots::ReadLabel(uint64_t step) const { return impl_->ReadLabel(step); }
void Snapshots::StartSave(SnapshotLabel label) { impl_->StartSave(std::move(label)); }
void Snapshots::StartRestore(uint64_t step) { impl_->StartRestore(step); }
void Snapshots::StartExport(SnapshotLabel label, const Path& folder) {
  impl_->StartExport(std::move(label), folder);
}
void Snapshots::StartTask(std::function<void()> task) { impl_->StartTask(std::move(task)); }
void Snapshots::ThrowIfTaskFailed() { impl_->ThrowIfTaskFailed(); }
bool Snapshots::busy() const { return impl_->busy(); }
bool Snapshots::Work() { return impl_->Work(); }
void Snapshots::Finish() { impl_->Finish(); }
std::optional<std::string> Snapshots::TakeFailure() { return impl_->TakeFailure(); }
void Snapshots::SetAsideAllBut(std::span<const uint64_t> steps) { impl_->SetAsideAllBut(steps); }
void Snapshots::Keep(std::span<const uint64_t> steps) { impl_->Keep(steps); }

}  // namespace rowhouse
