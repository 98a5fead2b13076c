#include "worker/checkpoints.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

using Kind = SnapshotCommand::Kind;

struct Name {
  uint64_t step;
  uint64_t id;

  bool operator==(const Name&) const = default;
};

// A trainer's list as a payload: how many are damaged, then the names of its newest snapshots.
std::string ToPayload(const SnapshotList& list) {
  std::vector<Name> names = {{list.damage.size(), 0}};
  for (const SnapshotLabel& label : list.labels) names.push_back({label.step, label.id});
  names.resize(std::min(names.size(), kLongestPayload / sizeof(Name)));
  return std::string(AsBytes(names));
}

SnapshotList FromPayload(std::string_view payload, size_t trainer) {
  SnapshotList list;
  const std::vector<Name> names = ItemsIn<Name>(payload);
  list.damage.assign(names.at(0).step, fmt::format("trainer {} has a damaged snapshot", trainer));
  for (const auto& [step, id] : std::span(names).subspan(1)) list.labels.push_back({step, id});
  return list;
}

// The snapshots that every list has, newest first.
std::vector<SnapshotLabel> Common(std::span<const SnapshotList> lists) {
  std::vector<SnapshotLabel> common = lists[0].labels;
  for (const SnapshotList& list : lists) {
    std::erase_if(common, [&](const SnapshotLabel& label) {
      return std::none_of(list.labels.begin(), list.labels.end(), [&](const SnapshotLabel& own) {
        return own.step == label.step && own.id == label.id;
      });
    });
  }
  return common;
}

size_t CountAfter(uint64_t step, const SnapshotList& list) {
  return std::ranges::count_if(list.labels, [&](const auto& label) { return label.step > step; });
}

std::string FirstFailure(std::span<const SnapshotList> lists) {
  for (const SnapshotList& list : lists) {
    if (list.failure) return list.failure->substr(0, kLongestPayload);
  }
  return {};
}

std::string FirstOf(std::span<const std::string> payloads) {
  const auto found =
      std::find_if(payloads.begin(), payloads.end(), std::not_fn(&std::string::empty));
  return found != payloads.end() ? *found : "";
}

Task Give(JobStore& store, Kind kind, SnapshotLabel label,
          std::optional<std::vector<uint64_t>> keep) {
  std::vector<SnapshotList> unused;
  SnapshotCommand command{kind, std::move(label), std::move(keep)};
  co_await store.RunSnapshotCommand(std::move(command), unused);
}

// Waits for the store's last command to end, and sets `failure` if it failed.
Task AwaitEnd(JobStore& store, std::string& failure) {
  std::vector<SnapshotList> lists;
  SnapshotCommand list;
  co_await store.RunSnapshotCommand(std::move(list), lists);
  if (failure.empty()) failure = FirstFailure(lists);
}

}  // namespace

Checkpoints::Checkpoints(const TrainerOptions& options, JobStore& store, LocalStore* own_tables,
                         Checkpointable& checkpointable)
    : options_(options),
      store_(store),
      own_tables_(own_tables),
      checkpointable_(checkpointable),
      team_(options.team.size) {
  if (own_tables == nullptr) return;
  if (!options.recovery.snapshots.enabled()) {
    Fail<InputError>(
        "the servers keep snapshots, and under this --strategy trainers must too; "
        "give --snapshot_dir");
  }
  own_tables->KeepSnapshots(options.recovery.snapshots, options.recovery.job);
}

// Those of the servers, and then those of the trainers that have any.
Task Checkpoints::ListEverywhere(std::vector<SnapshotList>& lists) {
  SnapshotCommand list;
  co_await store_.RunSnapshotCommand(list, lists);
  std::vector<SnapshotList> own;
  if (own_tables_ != nullptr) co_await own_tables_->RunSnapshotCommand(list, own);
  for (const SnapshotList& list : own) {
    for (const std::string& damage : list.damage) LOG(WARNING) << damage;
  }
  // Also a barrier, so that all trainers have seen the same before anything changes.
  std::vector<std::string> payloads;
  const std::string payload = own.empty() ? "" : ToPayload(own[0]);
  co_await Gather(store_, options_.team.ControlGroup(), payload, payloads);
  for (size_t trainer = 0; trainer < payloads.size() && !own.empty(); ++trainer) {
    lists.push_back(FromPayload(payloads[trainer], trainer));
  }
}

Task Checkpoints::Resume(Progress& own) {
  // So that every snapshot has the fingerprint of each trainer's data.
  std::vector<std::string> payloads;
  co_await Gather(store_, options_.team.ControlGroup(), own.ToPayload(), payloads);
  Hear(payloads);
  std::vector<SnapshotList> lists;
  co_await ListEverywhere(lists);
  std::vector<SnapshotLabel> usable = Common(lists);
  const std::string stale = usable.empty() ? "" : FindStale(lists, usable[0].step);
  std::string failure;
  for (; !usable.empty(); usable.erase(usable.begin())) {
    co_await TryRestore(usable[0], failure);
    if (failure.empty()) break;
    LOG_IF(WARNING, leads()) << "the snapshot of step " << usable[0].step
                             << " is unusable: " << failure;
  }
  Watch(lists, usable.empty() ? 0 : usable[0].step);
  if (usable.empty()) {
    co_await StartAfresh(lists, failure, own);
  } else {
    for (const SnapshotList& list : lists) {
      for (const std::string& damage : list.damage) LOG_IF(WARNING, leads()) << damage;
    }
    co_await Adopt(usable[0].step, own);
    // Nothing is deleted until every trainer has accepted the snapshot.
    co_await Gather(store_, options_.team.ControlGroup(), std::string(), payloads);
    for (const SnapshotLabel& label : usable) kept_.push_back(label.step);
    LOG_IF(WARNING, leads() && !stale.empty())
        << stale << "; those are renamed to aside_step_*, and the job goes back without them";
    // Discard newer snapshots: the steps after this one will be run again, and may differ.
    const SnapshotCommand discard{.keep = kept_, .sets_aside = !stale.empty()};
    if (own_tables_ != nullptr) co_await own_tables_->RunSnapshotCommand(discard, lists);
    if (leads()) co_await store_.RunSnapshotCommand(discard, lists);
  }
  co_await Gather(store_, options_.team.ControlGroup(), std::string(), payloads);
  termination_.emplace();
}

std::string Checkpoints::OwnerOf(size_t list, size_t lists) const {
  const size_t servers = lists - (own_tables_ != nullptr ? team_.size() : 0);
  return list < servers ? fmt::format("server_{}", list)
                        : fmt::format("trainer_{}", list - servers);
}

// A kill during a save leaves one snapshot that not all have, and so does each damaged one. Any
// more mean a folder that is out of date, whose missing snapshots the user may still have.
std::string Checkpoints::FindStale(std::span<const SnapshotList> lists,
                                   uint64_t common_step) const {
  size_t most = 0;
  for (const SnapshotList& list : lists) most = std::max(most, CountAfter(common_step, list));
  for (size_t i = 0; i < lists.size(); ++i) {
    const size_t found = CountAfter(common_step, lists[i]) + lists[i].damage.size();
    if (found + 1 >= most) continue;
    return fmt::format("the folder {} lacks {} snapshots that others have",
                       OwnerOf(i, lists.size()), most - found);
  }
  return {};
}

Task Checkpoints::TryRestore(const SnapshotLabel& label, std::string& failure) {
  failure.clear();
  const std::array<JobStore*, 2> stores = {leads() ? &store_ : nullptr, own_tables_};
  for (JobStore* store : stores) {
    if (store == nullptr) continue;
    co_await Give(*store, Kind::kRestore, label, std::nullopt);
    co_await AwaitEnd(*store, failure);
  }
  std::vector<std::string> failures;
  co_await Gather(store_, options_.team.ControlGroup(), failure, failures);
  failure = FirstOf(failures);
}

Task Checkpoints::StartAfresh(std::span<const SnapshotList> lists, std::string problem,
                              const Progress& own) {
  // A job that died while it took its first snapshot has lost nothing. In any other case, something
  // is amiss that the user may be able to mend.
  for (const SnapshotList& list : lists) {
    if (problem.empty() && !list.damage.empty()) problem = list.damage[0];
  }
  const auto trained = [](const SnapshotList& list) {
    return !list.labels.empty() && list.labels[0].step > 0;
  };
  if (problem.empty() &&
      (options_.recovery.has_trained || std::any_of(lists.begin(), lists.end(), trained))) {
    problem = "no step is in the folders of all processes";
    const auto empty = std::ranges::find_if(lists, [](auto& at) { return at.labels.empty(); });
    if (empty != lists.end())
      problem += fmt::format(" ({} is empty)", OwnerOf(empty - lists.begin(), lists.size()));
  }
  if (!problem.empty()) {
    Fail<InputError>(
        "no snapshot is usable, and nothing was deleted: {}. Check each process's "
        "--snapshot_dir, or give a new one to start afresh",
        problem);
  }
  if (!leads() && own_tables_ == nullptr) co_return;
  co_await Take(own);
  if (!leads()) co_return;
  co_await AwaitSave();
  if (kept_.empty())
    Fail("the first snapshot failed, so none could be relied on: {}", last_failure_);
}

void Checkpoints::ReadState(const SnapshotLabel& label) {
  const std::string_view state = label.state;
  const size_t team_bytes = team_.size() * sizeof(Progress);
  if (state.size() < team_bytes) {
    Fail<InputError>("the snapshot of step {} does not say how far its trainers were", label.step);
  }
  team_ = ItemsIn<Progress>(state.substr(0, team_bytes));
  checkpointable_.RestoreState(state.substr(team_bytes));
}

Task Checkpoints::Adopt(uint64_t step, Progress& own) {
  std::vector<SnapshotList> lists;
  SnapshotCommand read{.label = {.step = step}, .reads_label = true};
  if (own_tables_ != nullptr) {
    co_await own_tables_->RunSnapshotCommand(read, lists);
    // Format 1 does not say.
    const std::string& owner = lists[0].read.value().appendix;
    if (!owner.empty() && owner != std::to_string(options_.team.member)) {
      Fail<InputError>("{} holds snapshots of trainer {}; give each trainer its own folder back",
                       options_.recovery.snapshots.storage.folder.native(), owner);
    }
  }
  co_await store_.RunSnapshotCommand(read, lists);
  const SnapshotLabel& label = lists[0].read.value();
  const std::vector<Progress> heard = team_;
  ReadState(label);
  const Progress& saved = team_[options_.team.member];
  // A snapshot of format 1 may lack the fingerprint.
  if (saved.steps != own.steps || (saved.data != 0 && saved.data != own.data)) {
    Fail<InputError>(
        "the snapshot of step {} is of other training data; give those, or another "
        "--snapshot_dir",
        label.step);
  }
  if (leads() && options_.recovery.check_provenance) {
    co_await options_.recovery.check_provenance(label.appendix, step);
  }
  for (size_t trainer = 0; trainer < team_.size(); ++trainer) {
    team_[trainer].data = heard[trainer].data;
  }
  own.pass = saved.pass;
  own.step = saved.step;
  own.score = saved.score;
  LOG_IF(INFO, leads()) << fmt::format("resuming from the snapshot of step {}, in pass {}",
                                       label.step, own.pass + 1);
}

Task Checkpoints::Rejoin(const Progress& own) {
  std::vector<SnapshotList> lists;
  SnapshotCommand read{.label = {.step = UINT64_MAX}, .reads_label = true};
  co_await store_.RunSnapshotCommand(read, lists);
  const std::vector<SnapshotLabel> common = Common(lists);
  for (const SnapshotLabel& label : common) kept_.push_back(label.step);
  Watch(lists, common.empty() ? own.run_step() : common[0].step);
  if (const std::optional<SnapshotLabel>& newest = lists[0].read) {
    ReadState(*newest);
    if (leads() && options_.recovery.check_provenance) {
      co_await options_.recovery.check_provenance(newest->appendix, newest->step);
    }
  }
  termination_.emplace();
}

void Checkpoints::Watch(std::span<const SnapshotList> lists, uint64_t last_step) {
  pace_ = options_.recovery.snapshots.pace.Or(lists[0].pace).Or(kDefaultSnapshotPace);
  last_step_ = last_step;
  last_time_ = options_.recovery.clock->Now();
}

void Checkpoints::Hear(std::span<const std::string> payloads) {
  for (size_t trainer = 0; trainer < payloads.size(); ++trainer) {
    for (const Progress& progress : ItemsIn<Progress>(payloads[trainer]))
      team_.at(trainer) = progress;
  }
}

bool Checkpoints::StopAsked() const {
  const auto stopping = [](const Progress& progress) { return progress.stopping != 0; };
  return stop_requested() || store_.stopping() || std::any_of(team_.begin(), team_.end(), stopping);
}

Task Checkpoints::Consider(Progress own, bool& due) {
  const Duration age = options_.recovery.clock->Now() - last_time_;
  due = leads() && (pace_.Due(last_step_, age, own.run_step()) || StopAsked());
  if (own_tables_ == nullptr) co_return;
  own.due = due ? 1 : 0;
  own.stopping = stop_requested() ? 1 : 0;
  std::vector<std::string> payloads;
  co_await Gather(store_, options_.team.ControlGroup(), own.ToPayload(), payloads);
  Hear(payloads);
  due = team_[0].due != 0;
}

Task Checkpoints::Save(const Progress& own) {
  const bool stop = leads() && StopAsked();
  co_await Take(own);
  if (!stop) co_return;
  co_await AwaitSave();
  co_await Prune();
  if (!last_failure_.empty()) {
    Fail<UncleanStop>(
        "stopped by SIGTERM, but its snapshot failed ({}); the same command resumes from that of "
        "step {}",
        last_failure_, kept_.at(0));
  }
  const std::string news = fmt::format(
      "stopped by SIGTERM; the same command resumes from the snapshot of step {}", kept_.at(0));
  // A process that got the signal itself ends by saying only that it was interrupted.
  if (stop_requested()) LOG(INFO) << news;
  throw Error(news);
}

Task Checkpoints::SaveLast(const Progress& own) {
  if (leads() || own_tables_ != nullptr) co_await Take(own);
  if (!leads()) co_return;
  co_await AwaitSave();
  co_await Prune();
}

std::string Checkpoints::State(const Progress& own) {
  std::vector<Progress> team = team_;
  team[options_.team.member] = own;
  for (Progress& other : team) {
    // Nothing has been heard from it in this pass.
    if (other.steps == 0 || other.pass < own.pass)
      other = {own.steps, own.table_steps, other.data, own.pass};
    other.step = std::min(other.step, other.steps);
    other.stopping = other.due = 0;
  }
  return std::string(AsBytes(team)) + checkpointable_.SaveState();
}

Task Checkpoints::Take(const Progress& own) {
  SnapshotLabel label{.step = own.run_step()};
  if (leads()) co_await AwaitSave();
  // A step that is saved already is left alone: replacing it could lose it.
  if (leads() && (kept_.empty() || kept_[0] < label.step)) {
    label.id = options_.recovery.unique_number() | 1;
    label.state = State(own);
    label.appendix = options_.recovery.provenance();
    co_await Give(store_, Kind::kSave, label, kept_);
    save_pending_ = true;
    last_step_ = label.step;
    last_time_ = options_.recovery.clock->Now();
  }
  if (own_tables_ != nullptr) co_await SaveOwnTables(label);
}

// Trainer 0 tells the snapshot's id, which is 0 if it took none, and the steps to keep.
Task Checkpoints::SaveOwnTables(SnapshotLabel label) {
  std::vector<uint64_t> told = kept_;
  told.push_back(label.id);
  std::vector<std::string> payloads;
  const std::string payload(leads() ? AsBytes(told) : "");
  co_await Gather(store_, options_.team.ControlGroup(), payload, payloads);
  told = ItemsIn<uint64_t>(payloads[0]);
  label = {.step = label.step, .id = told.back(), .appendix = std::to_string(options_.team.member)};
  told.pop_back();
  if (label.id == 0) co_return;
  std::string failure;
  co_await Give(*own_tables_, Kind::kSave, label, told);
  co_await AwaitEnd(*own_tables_, failure);
  co_await Gather(store_, options_.team.ControlGroup(), failure, payloads);
  if (!FirstOf(payloads).empty()) own_failure_ = FirstOf(payloads);
}

// Waits for the latest snapshot to end on every shard, and counts it if it is whole.
Task Checkpoints::AwaitSave() {
  if (!std::exchange(save_pending_, false)) co_return;
  last_failure_ = std::exchange(own_failure_, "");
  co_await AwaitEnd(store_, last_failure_);
  if (!last_failure_.empty()) {
    LOG(WARNING) << "the snapshot of step " << last_step_ << " failed: " << last_failure_;
    co_return;
  }
  kept_.insert(kept_.begin(), last_step_);
  kept_.resize(std::min<size_t>(kept_.size(), pace_.keep));
}

Task Checkpoints::Prune() { return Give(store_, Kind::kList, SnapshotLabel(), kept_); }

}  // namespace rowhouse
