#include "worker/checkpoints.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"
#include "ps/wire/packing.h"
#include "worker/gather.h"
#include "worker/job_state_generated.h"

namespace rowhouse {
namespace {

using Kind = SnapshotCommand::Kind;

std::string ToPayload(const SnapshotList& list) {
  // What a payload has room for, which is more than a folder may keep.
  constexpr size_t kMostNamed = 120;
  state::FolderT folder;
  folder.damaged = list.damage.size();
  for (size_t i = 0; i < std::min(list.labels.size(), kMostNamed); ++i) {
    folder.steps.push_back(list.labels[i].step);
    folder.ids.push_back(list.labels[i].id);
  }
  return PackToString(folder);
}

SnapshotList FromPayload(const std::string& payload, size_t trainer) {
  const auto folder = UnpackString<state::FolderT>(payload);
  SnapshotList list;
  list.damage.assign(folder.damaged, fmt::format("trainer {} has a damaged snapshot", trainer));
  for (size_t i = 0; i < folder.steps.size(); ++i)
    list.labels.push_back({folder.steps[i], folder.ids.at(i)});
  return list;
}

std::string FirstOf(std::span<const std::string> texts) {
  const auto found = std::ranges::find_if_not(texts, &std::string::empty);
  return found != texts.end() ? *found : "";
}

Task Run(JobStore& store, SnapshotCommand command) {
  std::vector<SnapshotList> unused;
  co_await store.RunSnapshotCommand(std::move(command), unused);
}

// Waits for the store's last command to end. Sets `failure`, unless it is set, if that failed.
Task AwaitEnd(JobStore& store, std::string& failure) {
  std::vector<SnapshotList> lists;
  co_await store.RunSnapshotCommand(SnapshotCommand(), lists);
  for (const SnapshotList& list : lists) {
    if (failure.empty() && list.failure) failure = list.failure->substr(0, kLongestPayload);
  }
}

}  // namespace

Checkpoints::Checkpoints(const TrainerOptions& options, JobStore& store, LocalStore* own_tables,
                         std::vector<EpochRecord>* history)
    : options_(options),
      store_(store),
      own_tables_(own_tables),
      history_(history),
      team_(options.team.size) {
  if (own_tables == nullptr) return;
  if (!options.recovery.snapshots.enabled()) {
    Fail<InputError>(
        "the servers keep snapshots, and under this $strategy trainers must too; "
        "give $snapshot_dir");
  }
  own_tables->KeepSnapshots(options.recovery.snapshots, options.recovery.job);
}

// Waits for all trainers, and gives what each has told.
Task Checkpoints::Share(std::string own, std::vector<std::string>& all) {
  return Gather(store_, options_.team.ControlGroup(), std::move(own), all);
}

Task Checkpoints::Barrier() { return ArriveAndWait(store_, options_.team.ControlGroup()); }

Task Checkpoints::ListEverywhere() {
  std::vector<SnapshotList> lists;
  std::vector<SnapshotList> own;
  co_await store_.RunSnapshotCommand(SnapshotCommand(), lists);
  if (own_tables_ != nullptr) co_await own_tables_->RunSnapshotCommand(SnapshotCommand(), own);
  for (const SnapshotList& list : own) {
    for (const std::string& damage : list.damage) LOG(WARNING) << damage;
  }
  // Also a barrier, so that all trainers have seen the same before anything changes.
  std::vector<std::string> payloads;
  const std::string payload = own.empty() ? "" : ToPayload(own[0]);
  co_await Share(payload, payloads);
  const size_t servers = lists.size();
  for (size_t trainer = 0; trainer < payloads.size() && !own.empty(); ++trainer)
    lists.push_back(FromPayload(payloads[trainer], trainer));
  coordinator_ = std::make_unique<SnapshotCoordinator>(std::move(lists), servers,
                                                       options_.recovery.snapshots.pace, Now());
}

Task Checkpoints::Resume(Progress& own) {
  // So that every snapshot has the fingerprint of each trainer's data.
  std::vector<std::string> payloads;
  co_await Share(own.ToPayload(), payloads);
  Hear(payloads);
  co_await ListEverywhere();
  while (const std::optional<uint64_t> step = coordinator_->newest()) {
    std::string damage;
    co_await TryRestore(*step, damage);
    if (damage.empty()) break;
    coordinator_->PassOver(damage);
  }
  if (const std::optional<uint64_t> step = coordinator_->newest()) {
    for (const std::string& damage : coordinator_->damage()) LOG_IF(WARNING, leads()) << damage;
    co_await Adopt(*step, own);
    // Nothing is deleted until every trainer has accepted the snapshot.
    co_await Barrier();
    LOG_IF(WARNING, leads() && !coordinator_->stale_folder().empty())
        << coordinator_->stale_folder()
        << "; those are renamed to aside_step_*, and the job goes back without them";
    if (own_tables_ != nullptr) co_await Run(*own_tables_, coordinator_->DiscardNewer());
    if (leads()) co_await Run(store_, coordinator_->DiscardNewer());
  } else {
    co_await StartAfresh(own);
  }
  co_await Barrier();
  termination_.emplace();
}

Task Checkpoints::TryRestore(uint64_t step, std::string& damage) {
  const SnapshotCommand restore{Kind::kRestore, {.step = step}};
  const std::array<JobStore*, 2> stores = {leads() ? &store_ : nullptr, own_tables_};
  for (JobStore* store : stores) {
    if (store == nullptr) continue;
    co_await Run(*store, restore);
    co_await AwaitEnd(*store, damage);
  }
  std::vector<std::string> all;
  co_await Share(damage, all);
  damage = FirstOf(all);
}

Task Checkpoints::StartAfresh(const Progress& own) {
  coordinator_->CheckFreshStart(options_.recovery.has_trained);
  co_await Take(own);
  if (!leads()) co_return;
  co_await AwaitSave();
  if (!coordinator_->newest())
    Fail("the first snapshot failed, so none could be relied on: {}", coordinator_->last_failure());
}

void Checkpoints::ReadState(const SnapshotLabel& label) {
  JobState job = JobState::Unpack(label, team_.size(), options_.strategy.info().federated);
  team_ = std::move(job.trainers);
  if (history_ != nullptr) *history_ = std::move(job.history);
}

Task Checkpoints::Adopt(uint64_t step, Progress& own) {
  std::vector<SnapshotList> lists;
  if (own_tables_ != nullptr) {
    co_await own_tables_->RunSnapshotCommand(SnapshotCommand::ReadLabel(step), lists);
    // Format 1 does not record the owner.
    const std::string& owner = lists[0].read.value().appendix;
    if (!owner.empty() && owner != std::to_string(options_.team.member)) {
      Fail<InputError>("{} holds snapshots of trainer {}; give each trainer its own folder back",
                       options_.recovery.snapshots.storage.folder.native(), owner);
    }
  }
  co_await store_.RunSnapshotCommand(SnapshotCommand::ReadLabel(step), lists);
  const SnapshotLabel& label = lists[0].read.value();
  const std::vector<Progress> heard = team_;
  ReadState(label);
  const Progress& saved = team_[options_.team.member];
  // A snapshot of format 1 may lack the fingerprint.
  if (saved.steps != own.steps || (saved.data != 0 && saved.data != own.data)) {
    Fail<InputError>(
        "the snapshot of step {} is of other training data; give those, or another "
        "$snapshot_dir",
        step);
  }
  if (leads() && options_.recovery.check_provenance)
    co_await options_.recovery.check_provenance(label.appendix, step);
  for (size_t trainer = 0; trainer < team_.size(); ++trainer)
    team_[trainer].data = heard[trainer].data;
  own.pass = saved.pass;
  own.step = saved.step;
  own.score = saved.score;
  LOG_IF(INFO, leads()) << fmt::format("resuming from the snapshot of step {}, in pass {}", step,
                                       own.pass + 1);
}

Task Checkpoints::Rejoin() {
  std::vector<SnapshotList> lists;
  co_await store_.RunSnapshotCommand(SnapshotCommand::ReadLabel(), lists);
  coordinator_ = std::make_unique<SnapshotCoordinator>(lists, lists.size(),
                                                       options_.recovery.snapshots.pace, Now());
  if (const std::optional<SnapshotLabel>& newest = lists[0].read) {
    ReadState(*newest);
    if (leads() && options_.recovery.check_provenance)
      co_await options_.recovery.check_provenance(newest->appendix, newest->step);
  }
  termination_.emplace();
}

void Checkpoints::Hear(std::span<const std::string> payloads) {
  for (size_t trainer = 0; trainer < payloads.size(); ++trainer) {
    if (!payloads[trainer].empty()) team_.at(trainer) = Progress::FromPayload(payloads[trainer]);
  }
}

bool Checkpoints::StopAsked() const {
  return stop_requested() || store_.stopping() || std::ranges::any_of(team_, &Progress::stopping);
}

Task Checkpoints::Consider(Progress own, bool& due) {
  due = leads() && (coordinator_->Due(own.run_step(), Now()) || StopAsked());
  if (own_tables_ == nullptr) co_return;
  own.due = due;
  own.stopping = stop_requested();
  std::vector<std::string> payloads;
  co_await Share(own.ToPayload(), payloads);
  Hear(payloads);
  due = team_[0].due;
}

Task Checkpoints::Save(const Progress& own) {
  if (!leads() || !StopAsked()) {
    co_await Take(own);
    co_return;
  }
  co_await SaveLast(own);
  const uint64_t step = coordinator_->newest().value_or(0);
  if (!coordinator_->last_failure().empty()) {
    Fail<UncleanStop>(
        "stopped by SIGTERM, but its snapshot failed ({}); the same command resumes from that of "
        "step {}",
        coordinator_->last_failure(), step);
  }
  const std::string news = fmt::format(
      "stopped by SIGTERM; the same command resumes from the snapshot of step {}", step);
  // A process that got the signal itself ends by saying only that it was interrupted.
  if (stop_requested()) LOG(INFO) << news;
  throw Error(news);
}

Task Checkpoints::SaveLast(const Progress& own) {
  co_await Take(own);
  if (!leads()) co_return;
  co_await AwaitSave();
  co_await Run(store_, coordinator_->Prune());
}

std::string Checkpoints::State(const Progress& own) const {
  JobState job{team_};
  job.trainers[options_.team.member] = own;
  for (Progress& other : job.trainers) {
    // Nothing has been heard from it in this pass.
    if (other.steps == 0 || other.pass < own.pass)
      other = {own.steps, own.table_steps, other.data, own.pass};
    other.step = std::min(other.step, other.steps);
    other.stopping = other.due = false;
  }
  if (history_ != nullptr) {
    // Only the latest, so that the cost of a snapshot does not grow with the run.
    const ptrdiff_t most = options_.strategy.info().federated ? 2048 : 4096;
    job.history.assign(history_->end() - std::min(std::ssize(*history_), most), history_->end());
  }
  return job.Pack();
}

Task Checkpoints::Take(const Progress& own) {
  std::optional<SnapshotCommand> save;
  if (leads()) co_await AwaitSave();
  // A step that is saved already is left alone: replacing it could lose it.
  if (leads() && coordinator_->newest() < own.run_step()) {
    save = coordinator_->StartSave({.step = own.run_step(),
                                    .id = options_.recovery.unique_number() | 1,
                                    .state = State(own),
                                    .appendix = options_.recovery.provenance()},
                                   Now());
    co_await Run(store_, *save);
  }
  if (own_tables_ != nullptr) co_await SaveOwnTables(own.run_step(), save ? &*save : nullptr);
}

// `save` is null unless this is trainer 0, and it has told the servers to save.
Task Checkpoints::SaveOwnTables(uint64_t step, const SnapshotCommand* save) {
  std::string told;
  if (save != nullptr) told = PackToString(state::SaveT{{}, save->label.id, save->keep.value()});
  std::vector<std::string> payloads;
  co_await Share(told, payloads);
  if (payloads[0].empty()) co_return;
  const auto heard = UnpackString<state::SaveT>(payloads[0]);
  const SnapshotCommand own{
      Kind::kSave,
      {.step = step, .id = heard.id, .appendix = std::to_string(options_.team.member)},
      heard.keep};
  std::string failure;
  co_await Run(*own_tables_, own);
  co_await AwaitEnd(*own_tables_, failure);
  co_await Share(failure, payloads);
  own_failure_ = FirstOf(payloads);
}

// Waits for the latest snapshot to end on every shard.
Task Checkpoints::AwaitSave() {
  if (!coordinator_->saving()) co_return;
  std::string failure = std::exchange(own_failure_, "");
  co_await AwaitEnd(store_, failure);
  coordinator_->SaveEnded(failure);
}

}  // namespace rowhouse
