#include "worker/job/round_recorder.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "models/export/model_dir.h"
#include "ps/base/fail.h"
#include "worker/job/baseline.h"
#include "worker/job/outputs.h"

namespace rowhouse {
namespace {

Task SaveRound(const JobModel& model, Path model_dir, uint32_t round, uint32_t every, Store& store,
               std::span<const TableSpec> tables) {
  co_await model.Save(store, tables, EpochFolder(model_dir, round));
  PublishCurrent(SystemDisk(), model_dir, round, every);
}

}  // namespace

RoundRecorder::RoundRecorder(const JobPlan& plan, const Dataset* data, TrainCallbacks& callbacks)
    : plan_(plan), data_(data), callbacks_(callbacks), summary_{.settings = plan.settings} {
  if (plan.federation->target_accuracy && (data == nullptr || !data->test)) {
    Fail<InputError>(
        "$target_accuracy needs test data on the scheduler; give $test_dir or $test_input, or a "
        "$data_dir with test files");
  }
  callbacks.RunStarted(plan, 0, /*is_trial=*/false);
}

const Model& RoundRecorder::ModelFor(const DataShape& shape, uint64_t rows_skipped) {
  summary_.rows_skipped = rows_skipped;
  model_ = std::make_unique<JobModel>(plan_, shape, data_);
  const FederationOptions& federation = *plan_.federation;
  CheckModelFolder(plan_.model_dir, *model_, federation.rounds, [&](uint32_t round) {
    return round == federation.rounds || federation.SavesAfter(round);
  });
  return model_->model();
}

Task RoundRecorder::RoundDone(EpochRecord& record, Store& store, std::span<const TableSpec> tables,
                              bool saved) {
  const Path folder = saved ? EpochFolder(plan_.model_dir, record.index) : Path();
  TestScores scores;
  if (data_ != nullptr && data_->test)
    co_await model_->Test(store, tables, folder, *data_->test, scores);
  record.accuracy = scores.accuracy;
  record.test_loss = scores.loss;
  scores.AddClicksTo(record);
  if (plan_.privacy.enabled()) {
    record.loss = scores.loss;
    record.train_accuracy = NAN;
  }
  summary_.examples += record.examples;
  summary_.train_seconds += record.seconds;
  callbacks_.RoundDone(record);
}

Task RoundRecorder::Save(uint32_t round, Store& store, std::span<const TableSpec> tables) {
  return SaveRound(*model_, plan_.model_dir, round, plan_.federation->save_every, store, tables);
}

void RoundRecorder::RunDone(std::span<const EpochRecord> history) {
  summary_.rounds.emplace(history.begin(), history.end());
  for (const EpochRecord& round : history) summary_.traffic[round.index] = round.traffic;
  const EpochRecord& last = history.back();
  WarnUnlessBetter({last.auc, last.test_loss, last.constant_loss});
  if (const std::optional<double> target = plan_.federation->target_accuracy) {
    summary_.reached_target = last.accuracy >= *target;
    LOG(INFO) << fmt::format("the target of {} was {} in {} rounds", *target,
                             summary_.reached_target ? "reached" : "not reached", last.index);
  }
  if (plan_.privacy.enabled()) {
    summary_.privacy = {last.epsilon, plan_.privacy.delta};
    summary_.privacy->Log();
  }
  summary_.Publish(plan_.summary);
}

ClientRecorder::ClientRecorder(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks)
    : plan_(plan),
      data_(data),
      callbacks_(callbacks),
      summary_{.rows_skipped = data.rows_skipped, .settings = plan.settings} {
  summary_.rounds.emplace();
  if (plan.privacy.enabled()) summary_.privacy = {0, plan.privacy.delta};
  if (!plan.quiet) callbacks.RunStarted(plan, 0, /*is_trial=*/false);
}

const Model& ClientRecorder::ModelFor(const DataShape& shape) {
  if (!model_) model_ = std::make_unique<JobModel>(plan_, shape, &data_);
  round_start_ = SystemClock().Now();
  return model_->model();
}

void ClientRecorder::RoundDone(uint32_t round, const Score& score) {
  if (plan_.quiet) return;
  EpochRecord record{round, 1, score.examples};
  record.seconds = ToSeconds(SystemClock().Now() - round_start_);
  if (summary_.privacy) {
    record.epsilon = summary_.privacy->epsilon;
  } else {
    record.loss = score.loss / static_cast<double>(score.examples);
    record.train_accuracy =
        static_cast<double>(score.correct) / static_cast<double>(score.examples);
  }
  summary_.examples += score.examples;
  summary_.train_seconds += record.seconds;
  // After a rollback, a round may come a second time.
  std::vector<EpochRecord>& rounds = *summary_.rounds;
  while (!rounds.empty() && rounds.back().index >= round) rounds.pop_back();
  rounds.push_back(record);
  callbacks_.RoundDone(record);
}

Task ClientRecorder::Save(uint32_t round, Store& store) {
  const Path folder = plan_.model_dir / fmt::format("trainer_{}", plan_.trainer.team.member);
  return SaveRound(*model_, folder, round, plan_.federation->save_every, store,
                   model_->model().Tables());
}

}  // namespace rowhouse
