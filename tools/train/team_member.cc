#include "tools/train/team_member.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "tools/train/data_source.h"
#include "worker/store/local_store.h"
#include "worker/threads/race.h"

namespace rowhouse {
namespace {

// What every trainer of the job must have alike. Snapshots hold these names and values.
Settings JobSettings(const TrainOptions& options, const Dataset& data, const TrainingRows& rows) {
  Settings job = options.settings;
  job.push_back({"trainers", std::to_string(options.trainer.team.size)});
  const DataShape shape = DataShape::Of(data);
  for (const Setting& size : shape.ToSettings()) job.push_back(size);
  // Under DP a checksum would confirm a guess.
  if (options.trainer.split == DataSplit::kShared && !options.privacy.enabled()) {
    job.push_back({"training data",
                   fmt::format("{} rows with checksum {:016x}", rows.count(), rows.fingerprint())});
  } else if (data.names) {
    // Ids that were numbered apart mean different words.
    job.push_back({"vocabulary checksum", fmt::format("{:016x}", shape.names)});
  } else if (data.input && options.trainer.team.size > 1) {
    job.push_back({"checksum of the columns' names", fmt::format("{:016x}", shape.names)});
  }
  return job;
}

}  // namespace

FeedPlan FeedPlanFor(const TrainerOptions& trainer) {
  // Trainers that share the data take a pass's batches in turn.
  return {trainer.seed, trainer.batch_size,
          trainer.split == DataSplit::kShared ? trainer.team.size : 1};
}

TeamMember::TeamMember(const TrainOptions& options, const Dataset& data, const TrainingRows& rows,
                       Feed& feed, const Subject& subject)
    : options_(options),
      rows_(rows),
      feed_(feed),
      subject_(subject),
      loop_(options.trainer),
      recorder_(options, data, rows.count() / FeedPlanFor(loop_).stride, subject) {
  loop_.recovery.job = JobSettings(options, data, rows);
  if (data.names) provenance_.vocabulary = DataShape::Of(data).names;
  loop_.recovery.provenance = [this] { return SaveProvenance(); };
  loop_.recovery.check_provenance = std::bind_front(&TeamMember::CheckProvenance, this);
}

std::string TeamMember::SaveProvenance() {
  if (privacy_) provenance_.trainers[0] = records_->Record(&privacy_->ledger());
  return provenance_.ToJson();
}

Task TeamMember::CheckProvenance(const std::string& saved, uint64_t step) {
  provenance_.ResumeFrom(saved);
  if (privacy_ && saved.empty()) {
    LOG(WARNING) << "a snapshot of format 1 has no checksum of private rows to compare";
    // Nor does it say what was spent, but each of its steps was paid for.
    Ledger& ledger = privacy_->ledger();
    if (StepsIn(ledger.Spent()) < step) ledger.MarkIncomplete();
    provenance_.epsilon_unknown = ledger.incomplete();
  }
  if (provenance_.epsilon_unknown) recorder_.WithholdEpsilon();
  co_return;
}

// Before anything is written. A ledger that covers the newest snapshot covers the older ones too.
Task TeamMember::CheckRecords(JobStore& store, uint64_t job) {
  std::vector<SnapshotList> lists;
  SnapshotCommand read{.label = {.step = UINT64_MAX}, .reads_label = true};
  co_await store.RunSnapshotCommand(read, lists);
  for (const SnapshotList& list : lists) {
    if (!list.read || list.read->appendix.empty()) continue;
    const TrainerRecord saved = Provenance::FromJson(list.read->appendix).trainers[0];
    records_->CheckRows(saved);
    records_->CheckLedger(records_->OpenLedger(job), saved);
  }
}

void TeamMember::TrainLocally() {
  if (options_.races())
    return TrainInRace(loop_, options_.threads, subject_.model(),
                       dynamic_cast<const LocalRows&>(rows_), recorder_);
  LocalStore store;
  if (options_.local_snapshots.enabled())
    store.KeepSnapshots(options_.local_snapshots, loop_.recovery.job);
  TrainOn(store).ThrowIfFailed();
}

Task TeamMember::TrainOnServers(Driver& driver) {
  SessionOptions session = options_.servers.value_or(SessionOptions());
  session.job = loop_.recovery.job;
  session.may_rejoin = loop_.strategy.rejoins();
  return InSessions(driver, session, [this](RemoteStore& store) { return TrainOn(store); });
}

Task TeamMember::TrainOn(JobStore& store) {
  loop_.recovery.has_trained = summary().examples > 0;
  const std::unique_ptr<Strategy> strategy = MakeStrategy(loop_.strategy, store, loop_.team);
  if (!options_.privacy.enabled()) {
    co_await Train(loop_, subject_.model(), feed_, store, *strategy, recorder_);
    co_return;
  }
  // A job that can be resumed must be the same job to the ledger each time.
  co_await store.Declare({});
  const uint64_t job = store.state().durable ? HashOf(loop_.recovery.job) : UniqueNumber();
  records_.emplace(RecordOptionsFor(options_, 0), rows_);
  if (store.state().durable) co_await CheckRecords(store, job);
  records_->Prepare();
  privacy_.emplace(options_.privacy, records_->OpenLedger(job), subject_.model(), *rows_.cache(),
                   loop_.batch_size, feed_.batches() * loop_.passes);
  recorder_.Watch(*privacy_);
  const std::unique_ptr<Feed> feed = privacy_->PayingFeed(feed_.batches());
  co_await Train(loop_, privacy_->model(), *feed, store, *strategy, recorder_);
}

}  // namespace rowhouse
