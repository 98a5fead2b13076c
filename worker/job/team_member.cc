#include "worker/job/team_member.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "ps/disk/disk_tier.h"
#include "worker/job/job_data.h"
#include "worker/store/local_store.h"
#include "worker/threads/race.h"

namespace rowhouse {
namespace {

// What every trainer of the job must have alike. Snapshots hold these names and values.
Settings JobSettings(const JobPlan& plan, const Dataset& data, const TrainingRows& rows) {
  Settings job = plan.settings;
  job.push_back({"trainers", std::to_string(plan.trainer.team.size)});
  const DataShape shape = ShapeOf(data);
  for (const Setting& size : shape.ToSettings()) job.push_back(size);
  if (data.columns)
    job.push_back(
        {"checksum of the columns' names, order and kinds", fmt::format("{:016x}", shape.names)});
  // Under DP a checksum would confirm a guess.
  if (plan.trainer.split == DataSplit::kShared && !plan.privacy.enabled()) {
    job.push_back({"training data",
                   fmt::format("{} rows with checksum {:016x}", rows.count(), rows.fingerprint())});
  } else if (data.names) {
    // Ids that were numbered apart mean different words.
    job.push_back({"vocabulary checksum", fmt::format("{:016x}", shape.names)});
  } else if (data.input && plan.trainer.team.size > 1) {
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

TeamMember::TeamMember(const JobPlan& plan, const Dataset& data, const TrainingRows& rows,
                       Feed& feed, const JobModel& model, TrainCallbacks& callbacks)
    : plan_(plan),
      rows_(rows),
      feed_(feed),
      model_(model),
      loop_(plan.trainer),
      recorder_(plan, data, rows.count() / FeedPlanFor(loop_).stride, model, callbacks) {
  loop_.recovery.job = JobSettings(plan, data, rows);
  if (plan.origin.has_weights()) loop_.first_weights = [&model] { return model.FirstWeights(); };
  if (data.names) provenance_.vocabulary = ShapeOf(data).names;
  provenance_.KeepModel(model.spec());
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
  co_await store.RunSnapshotCommand(SnapshotCommand::ReadLabel(), lists);
  for (const SnapshotList& list : lists) {
    if (!list.read || list.read->appendix.empty()) continue;
    const TrainerRecord saved = Provenance::FromJson(list.read->appendix).trainers[0];
    records_->CheckRows(saved);
    records_->CheckLedger(records_->OpenLedger(job), saved);
  }
}

void TeamMember::TrainLocally() {
  if (plan_.races())
    return TrainInRace(loop_, plan_.threads, model_.model(), dynamic_cast<const LocalRows&>(rows_),
                       recorder_);
  LocalStore store(NewTier(plan_.local_tier));
  if (plan_.local_snapshots.enabled())
    store.KeepSnapshots(plan_.local_snapshots, loop_.recovery.job);
  TrainOn(store).ThrowIfFailed();
}

Task TeamMember::TrainOnServers(Driver& driver) {
  SessionOptions session = plan_.servers.value_or(SessionOptions());
  session.job = loop_.recovery.job;
  session.may_rejoin = loop_.strategy.rejoins();
  return InSessions(driver, session, [this](RemoteStore& store) { return TrainOn(store); });
}

Task TeamMember::TrainOn(JobStore& store) {
  loop_.recovery.has_trained = summary().examples > 0;
  const std::unique_ptr<Strategy> strategy = MakeStrategy(loop_.strategy, store, loop_.team);
  if (!plan_.privacy.enabled()) {
    co_await Train(loop_, model_.model(), feed_, store, *strategy, recorder_);
    co_return;
  }
  // A job that can be resumed must be the same job to the ledger each time.
  co_await store.Declare({});
  const uint64_t job = store.state().durable ? HashOf(loop_.recovery.job) : UniqueNumber();
  records_.emplace(RecordOptionsFor(plan_, 0), rows_);
  if (store.state().durable) co_await CheckRecords(store, job);
  records_->Prepare();
  privacy_.emplace(plan_.privacy, records_->OpenLedger(job), model_.model(), *rows_.cache(),
                   loop_.batch_size, feed_.batches() * loop_.passes);
  recorder_.Watch(*privacy_);
  const std::unique_ptr<Feed> feed = privacy_->PayingFeed(feed_.batches());
  co_await Train(loop_, privacy_->model(), *feed, store, *strategy, recorder_);
}

}  // namespace rowhouse
