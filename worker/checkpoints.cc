#include "worker/checkpoints.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

using Kind = SnapshotOrder::Kind;

struct Name {
  uint64_t step;
  uint64_t id;

  bool operator==(const Name&) const = default;
};

// A trainer's shelf as a note: how many are damaged, then the names of its newest snapshots.
std::string ToNote(const Shelf& shelf) {
  std::vector<Name> names = {{shelf.damage.size(), 0}};
  for (const SnapshotLabel& label : shelf.labels) names.push_back({label.step, label.id});
  names.resize(std::min(names.size(), kLongestNote / sizeof(Name)));
  return std::string(AsBytes(names));
}

Shelf FromNote(std::string_view note, size_t trainer) {
  Shelf shelf;
  const std::vector<Name> names = ItemsIn<Name>(note);
  shelf.damage.assign(names.at(0).step, fmt::format("trainer {} has a damaged snapshot", trainer));
  for (const auto& [step, id] : std::span(names).subspan(1)) shelf.labels.push_back({step, id});
  return shelf;
}

// The snapshots that every shelf has, newest first.
std::vector<SnapshotLabel> Common(std::span<const Shelf> shelves) {
  std::vector<SnapshotLabel> common = shelves[0].labels;
  for (const Shelf& shelf : shelves) {
    std::erase_if(common, [&](const SnapshotLabel& label) {
      return std::none_of(shelf.labels.begin(), shelf.labels.end(), [&](const SnapshotLabel& own) {
        return own.step == label.step && own.id == label.id;
      });
    });
  }
  return common;
}

size_t CountAfter(uint64_t step, const Shelf& shelf) {
  return std::ranges::count_if(shelf.labels, [&](const auto& label) { return label.step > step; });
}

std::string FirstFailure(std::span<const Shelf> shelves) {
  for (const Shelf& shelf : shelves) {
    if (shelf.failure) return shelf.failure->substr(0, kLongestNote);
  }
  return {};
}

std::string FirstOf(std::span<const std::string> notes) {
  const auto found = std::find_if(notes.begin(), notes.end(), std::not_fn(&std::string::empty));
  return found != notes.end() ? *found : "";
}

Task Give(JobStore& store, Kind kind, SnapshotLabel label,
          std::optional<std::vector<uint64_t>> keep) {
  std::vector<Shelf> unused;
  SnapshotOrder order{kind, std::move(label), std::move(keep)};
  co_await store.Order(std::move(order), unused);
}

// Waits for the store's last order to end, and sets `failure` if it failed.
Task AwaitEnd(JobStore& store, std::string& failure) {
  std::vector<Shelf> shelves;
  SnapshotOrder list;
  co_await store.Order(std::move(list), shelves);
  if (failure.empty()) failure = FirstFailure(shelves);
}

}  // namespace

Checkpoints::Checkpoints(const TrainerOptions& options, JobStore& store, LocalStore* own_tables,
                         Remembered& remembered)
    : options_(options),
      store_(store),
      own_tables_(own_tables),
      remembered_(remembered),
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
Task Checkpoints::Shelves(std::vector<Shelf>& shelves) {
  SnapshotOrder list;
  co_await store_.Order(list, shelves);
  std::vector<Shelf> own;
  if (own_tables_ != nullptr) co_await own_tables_->Order(list, own);
  for (const Shelf& shelf : own) {
    for (const std::string& damage : shelf.damage) LOG(WARNING) << damage;
  }
  // Also a barrier, so that all trainers have seen the same before anything changes.
  std::vector<std::string> notes;
  const std::string note = own.empty() ? "" : ToNote(own[0]);
  co_await Gather(store_, options_.team.Council(), note, notes);
  for (size_t trainer = 0; trainer < notes.size() && !own.empty(); ++trainer) {
    shelves.push_back(FromNote(notes[trainer], trainer));
  }
}

Task Checkpoints::Resume(Progress& own) {
  // So that every snapshot has the fingerprint of each trainer's data.
  std::vector<std::string> notes;
  co_await Gather(store_, options_.team.Council(), own.ToNote(), notes);
  Hear(notes);
  std::vector<Shelf> shelves;
  co_await Shelves(shelves);
  std::vector<SnapshotLabel> usable = Common(shelves);
  const std::string stale = usable.empty() ? "" : FindStale(shelves, usable[0].step);
  std::string failure;
  for (; !usable.empty(); usable.erase(usable.begin())) {
    co_await TryRestore(usable[0], failure);
    if (failure.empty()) break;
    LOG_IF(WARNING, leads()) << "the snapshot of step " << usable[0].step
                             << " is unusable: " << failure;
  }
  Watch(shelves, usable.empty() ? 0 : usable[0].step);
  if (usable.empty()) {
    co_await StartAfresh(shelves, failure, own);
  } else {
    for (const Shelf& shelf : shelves) {
      for (const std::string& damage : shelf.damage) LOG_IF(WARNING, leads()) << damage;
    }
    co_await Adopt(usable[0].step, own);
    // Nothing is deleted until every trainer has accepted the snapshot.
    co_await Gather(store_, options_.team.Council(), std::string(), notes);
    for (const SnapshotLabel& label : usable) kept_.push_back(label.step);
    LOG_IF(WARNING, leads() && !stale.empty())
        << stale << "; those are renamed to aside_step_*, and the job goes back without them";
    // Discard newer snapshots: the steps after this one will be run again, and may differ.
    const SnapshotOrder discard{.keep = kept_, .sets_aside = !stale.empty()};
    if (own_tables_ != nullptr) co_await own_tables_->Order(discard, shelves);
    if (leads()) co_await store_.Order(discard, shelves);
  }
  co_await Gather(store_, options_.team.Council(), std::string(), notes);
  termination_.emplace();
}

std::string Checkpoints::OwnerOf(size_t shelf, size_t shelves) const {
  const size_t servers = shelves - (own_tables_ != nullptr ? team_.size() : 0);
  return shelf < servers ? fmt::format("server_{}", shelf)
                         : fmt::format("trainer_{}", shelf - servers);
}

// A kill during a save leaves one snapshot that not all have, and so does each damaged one. Any
// more mean a folder that is out of date, whose missing snapshots the user may still have.
std::string Checkpoints::FindStale(std::span<const Shelf> shelves, uint64_t common_step) const {
  size_t most = 0;
  for (const Shelf& shelf : shelves) most = std::max(most, CountAfter(common_step, shelf));
  for (size_t i = 0; i < shelves.size(); ++i) {
    const size_t found = CountAfter(common_step, shelves[i]) + shelves[i].damage.size();
    if (found + 1 >= most) continue;
    return fmt::format("the folder {} lacks {} snapshots that others have",
                       OwnerOf(i, shelves.size()), most - found);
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
  co_await Gather(store_, options_.team.Council(), failure, failures);
  failure = FirstOf(failures);
}

Task Checkpoints::StartAfresh(std::span<const Shelf> shelves, std::string problem,
                              const Progress& own) {
  // A job that died while it took its first snapshot has lost nothing. In any other case, something
  // is amiss that the user may be able to mend.
  for (const Shelf& shelf : shelves) {
    if (problem.empty() && !shelf.damage.empty()) problem = shelf.damage[0];
  }
  const auto trained = [](const Shelf& shelf) {
    return !shelf.labels.empty() && shelf.labels[0].step > 0;
  };
  if (problem.empty() &&
      (options_.recovery.has_trained || std::any_of(shelves.begin(), shelves.end(), trained))) {
    problem = "no step is in the folders of all processes";
    const auto empty = std::ranges::find_if(shelves, [](auto& at) { return at.labels.empty(); });
    if (empty != shelves.end())
      problem += fmt::format(" ({} is empty)", OwnerOf(empty - shelves.begin(), shelves.size()));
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
  co_await Settle();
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
  remembered_.RestoreState(state.substr(team_bytes));
}

Task Checkpoints::Adopt(uint64_t step, Progress& own) {
  std::vector<Shelf> shelves;
  SnapshotOrder read{.label = {.step = step}, .reads_label = true};
  if (own_tables_ != nullptr) {
    co_await own_tables_->Order(read, shelves);
    // Format 1 does not say.
    const std::string& owner = shelves[0].read.value().appendix;
    if (!owner.empty() && owner != std::to_string(options_.team.member)) {
      Fail<InputError>("{} holds snapshots of trainer {}; give each trainer its own folder back",
                       options_.recovery.snapshots.storage.folder.native(), owner);
    }
  }
  co_await store_.Order(read, shelves);
  const SnapshotLabel& label = shelves[0].read.value();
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
  std::vector<Shelf> shelves;
  SnapshotOrder read{.label = {.step = UINT64_MAX}, .reads_label = true};
  co_await store_.Order(read, shelves);
  const std::vector<SnapshotLabel> common = Common(shelves);
  for (const SnapshotLabel& label : common) kept_.push_back(label.step);
  Watch(shelves, common.empty() ? own.run_step() : common[0].step);
  if (const std::optional<SnapshotLabel>& newest = shelves[0].read) {
    ReadState(*newest);
    if (leads() && options_.recovery.check_provenance) {
      co_await options_.recovery.check_provenance(newest->appendix, newest->step);
    }
  }
  termination_.emplace();
}

void Checkpoints::Watch(std::span<const Shelf> shelves, uint64_t last_step) {
  pace_ = options_.recovery.snapshots.pace.Or(shelves[0].pace).Or(kDefaultSnapshotPace);
  last_step_ = last_step;
  last_time_ = options_.recovery.clock->Now();
}

void Checkpoints::Hear(std::span<const std::string> notes) {
  for (size_t trainer = 0; trainer < notes.size(); ++trainer) {
    for (const Progress& progress : ItemsIn<Progress>(notes[trainer])) team_.at(trainer) = progress;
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
  std::vector<std::string> notes;
  co_await Gather(store_, options_.team.Council(), own.ToNote(), notes);
  Hear(notes);
  due = team_[0].due != 0;
}

Task Checkpoints::Save(const Progress& own) {
  const bool stop = leads() && StopAsked();
  co_await Take(own);
  if (!stop) co_return;
  co_await Settle();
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
  co_await Settle();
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
  return std::string(AsBytes(team)) + remembered_.SaveState();
}

Task Checkpoints::Take(const Progress& own) {
  SnapshotLabel label{.step = own.run_step()};
  if (leads()) co_await Settle();
  // A step that is saved already is left alone: replacing it could lose it.
  if (leads() && (kept_.empty() || kept_[0] < label.step)) {
    label.id = options_.recovery.unique_number() | 1;
    label.state = State(own);
    label.appendix = options_.recovery.provenance();
    co_await Give(store_, Kind::kSave, label, kept_);
    unsettled_ = true;
    last_step_ = label.step;
    last_time_ = options_.recovery.clock->Now();
  }
  if (own_tables_ != nullptr) co_await SaveOwnTables(label);
}

// Trainer 0 tells the snapshot's id, which is 0 if it took none, and the steps to keep.
Task Checkpoints::SaveOwnTables(SnapshotLabel label) {
  std::vector<uint64_t> told = kept_;
  told.push_back(label.id);
  std::vector<std::string> notes;
  const std::string note(leads() ? AsBytes(told) : "");
  co_await Gather(store_, options_.team.Council(), note, notes);
  told = ItemsIn<uint64_t>(notes[0]);
  label = {.step = label.step, .id = told.back(), .appendix = std::to_string(options_.team.member)};
  told.pop_back();
  if (label.id == 0) co_return;
  std::string failure;
  co_await Give(*own_tables_, Kind::kSave, label, told);
  co_await AwaitEnd(*own_tables_, failure);
  co_await Gather(store_, options_.team.Council(), failure, notes);
  if (!FirstOf(notes).empty()) own_failure_ = FirstOf(notes);
}

// Waits for the latest snapshot to end on every shard, and counts it if it is whole.
Task Checkpoints::Settle() {
  if (!std::exchange(unsettled_, false)) co_return;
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
