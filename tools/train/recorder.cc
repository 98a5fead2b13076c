#include "tools/train/recorder.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "models/export/model_dir.h"
#include "tools/metrics/monitor.h"
#include "tools/train/baseline.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/outputs.h"

namespace rowhouse {

Recorder::Recorder(const TrainOptions& options, const Dataset& data, uint64_t rows_in_pass,
                   const Subject& subject)
    : options_(options),
      data_(data),
      subject_(subject),
      summary_{.rows_skipped = data.rows_skipped, .settings = options.settings},
      bar_(options.quiet ? nullptr : ProgressBar::OnTerminal(options.trainer.passes, rows_in_pass)),
      meter_(ProcessMeter()),
      batches_in_pass_(rows_in_pass / options.trainer.batch_size + 1) {
  if (meter_ != nullptr)
    meter_->Begin(options.servers ? Path() : options.local_snapshots.storage.folder);
  if (!saves()) return;
  CheckModelFolder(options.model_dir, subject, options.trainer.passes,
                   [&](uint32_t epoch) { return options.Saves(epoch); });
}

void Recorder::PassStarted(uint32_t pass) {
  if (bar_) bar_->StartPass(pass);
  if (!options_.quiet) PrintPassStart(pass);
  last_step_ = pass_start_ = SystemClock().Now();
  MeterPlace(pass);
}

void Recorder::BatchDone(uint32_t pass, uint64_t batch, const Score& score) {
  summary_.examples += score.examples;
  last_batch_ = batch;
  // Under DP a batch has no score.
  if (batch % options_.print_batch == 0 && !options_.quiet && !options_.privacy.enabled()) {
    if (bar_) bar_->MakeWayForOutput();
    PrintBatch(pass, batch, options_.logged_batch_size, score);
  }
  if (bar_) bar_->Advance(score);
  if (meter_ != nullptr) MeterBatch(pass, batch, score);
}

void Recorder::MeterBatch(uint32_t pass, uint64_t batch, const Score& score) {
  const Time now = SystemClock().Now();
  const TrainingStep step{score.examples, score.loss, now - std::exchange(last_step_, now)};
  meter_->AddStep(options_.hides_rows() ? std::nullopt : std::optional(step));
  // Only its end completes a pass.
  const uint64_t done = std::min(batch + 1, batches_in_pass_ - 1);
  MeterPlace(pass + static_cast<double>(done) / static_cast<double>(batches_in_pass_));
}

// Of a simulation's trainers, the first speaks for all.
void Recorder::MeterPlace(double epochs) {
  if (meter_ != nullptr && !options_.quiet) meter_->Reach(epochs, options_.trainer.passes);
}

Task Recorder::PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) {
  summary_.train_seconds += ToSeconds(SystemClock().Now() - pass_start_);
  // After a rollback, a pass may end a second time.
  std::vector<EpochRecord>& history = summary_.history;
  while (!history.empty() && history.back().index > pass) history.pop_back();
  const double loss = score.loss / static_cast<double>(score.examples);
  summary_.history.push_back({.index = pass + 1, .loss = options_.privacy.enabled() ? NAN : loss});
  if (bar_) bar_->Erase();
  MeterPlace(pass + 1);
  if (!options_.quiet) PrintPassEnd(pass, last_batch_, summary_.train_seconds / ++timed_passes_);
  if (!saves() || !options_.Saves(pass + 1)) co_return;

  const Path folder = EpochFolder(options_.model_dir, pass + 1);
  co_await subject_.Save(store, tables, folder);
  PublishCurrent(SystemDisk(), options_.model_dir, pass + 1);
  if (!data_.test) co_return;
  TestScores scores;
  co_await subject_.Test(store, tables, folder, *data_.test, scores);
  summary_.history.back().accuracy = scores.accuracy;
  if (meter_ != nullptr) meter_->Tested(scores.accuracy);
  if (options_.privacy.enabled()) summary_.history.back().loss = scores.loss;
  LOG(INFO) << fmt::format("epoch {}: test accuracy {:.4f}", pass + 1, scores.accuracy);
}

void Recorder::RunDone() {
  if (saves() && data_.test && !summary_.history.empty() &&
      !std::isnan(summary_.history.back().accuracy)) {
    LogBaseline("the model", summary_.history.back().accuracy, *data_.test, data_);
  }
  if (privacy_ != nullptr) {
    summary_.privacy = {epsilon_unknown_ ? NAN : privacy_->epsilon(), options_.privacy.delta};
    summary_.privacy->Log();
  }
  if (!options_.summary.empty()) PublishFile(SystemDisk(), options_.summary, summary_.ToJson());
}

}  // namespace rowhouse
