#include "worker/job/recorder.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "models/export/model_dir.h"
#include "worker/job/baseline.h"
#include "worker/job/outputs.h"

namespace rowhouse {

Recorder::Recorder(const JobPlan& plan, const Dataset& data, uint64_t rows_in_pass,
                   const JobModel& model, TrainCallbacks& callbacks)
    : plan_(plan),
      data_(data),
      model_(model),
      callbacks_(callbacks),
      summary_{.rows_skipped = data.rows_skipped, .settings = plan.settings} {
  if (!plan.quiet) callbacks.RunStarted(plan, rows_in_pass, /*is_trial=*/false);
  if (!saves()) return;
  CheckModelFolder(plan.model_dir, model, plan.trainer.passes,
                   [&](uint32_t epoch) { return plan.Saves(epoch); });
}

void Recorder::PassStarted(uint32_t pass) {
  if (!plan_.quiet) callbacks_.PassStarted(pass);
  last_step_ = pass_start_ = SystemClock().Now();
}

void Recorder::BatchDone(uint32_t pass, uint64_t batch, const Score& score) {
  summary_.examples += score.examples;
  last_batch_ = batch;
  const Time now = SystemClock().Now();
  callbacks_.StepTimed(score, now - std::exchange(last_step_, now));
  if (!plan_.quiet) callbacks_.BatchDone(pass, batch, score);
}

Task Recorder::PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) {
  summary_.train_seconds += ToSeconds(SystemClock().Now() - pass_start_);
  // After a rollback, a pass may end a second time.
  std::vector<EpochRecord>& history = summary_.history;
  while (!history.empty() && history.back().index > pass) history.pop_back();
  const double loss = score.loss / static_cast<double>(score.examples);
  summary_.history.push_back({.index = pass + 1, .loss = plan_.privacy.enabled() ? NAN : loss});
  if (!plan_.quiet)
    callbacks_.PassDone(pass, last_batch_, summary_.train_seconds / ++timed_passes_);
  if (!saves() || !plan_.Saves(pass + 1)) co_return;

  const Path folder = EpochFolder(plan_.model_dir, pass + 1);
  co_await model_.Save(store, tables, folder);
  PublishCurrent(SystemDisk(), plan_.model_dir, pass + 1, plan_.saves_each_pass ? 1 : 0);
  if (!data_.test) co_return;
  TestScores scores;
  co_await model_.Test(store, tables, folder, *data_.test, scores);
  summary_.history.back().accuracy = scores.accuracy;
  callbacks_.Tested(scores.accuracy);
  if (plan_.privacy.enabled()) summary_.history.back().loss = scores.loss;
  scores.AddClicksTo(summary_.history.back());
  const std::optional<ClickScores>& clicks = scores.clicks;
  LOG(INFO) << fmt::format("epoch {}: test ", pass + 1)
            << (clicks ? DescribeScores(*clicks) : fmt::format("accuracy {:.4f}", scores.accuracy));
}

void Recorder::RunDone() {
  if (saves() && data_.test && !summary_.history.empty() &&
      !std::isnan(summary_.history.back().accuracy)) {
    const EpochRecord& last = summary_.history.back();
    data_.columns ? WarnUnlessBetter({last.auc, last.test_loss, last.constant_loss})
                  : LogBaseline("the model", last.accuracy, *data_.test, data_);
  }
  if (privacy_ != nullptr) {
    summary_.privacy = {epsilon_unknown_ ? NAN : privacy_->epsilon(), plan_.privacy.delta};
    summary_.privacy->Log();
  }
  summary_.Publish(plan_.summary);
}

}  // namespace rowhouse
