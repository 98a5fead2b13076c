#include "tools/train/round_recorder.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "models/export/model_dir.h"
#include "ps/base/fail.h"
#include "tools/metrics/monitor.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/outputs.h"

namespace rowhouse {
namespace {

const TextNames* NamesOf(const Dataset* data) {
  return data != nullptr && data->names ? &*data->names : nullptr;
}

void PrintRound(const EpochRecord& round) {
  std::string line = fmt::format("round:{} trainers:{}", round.index, round.trainers);
  for (const auto& [name, value] : {std::pair("loss", round.loss),
                                    {"train_acc", round.train_accuracy},
                                    {"acc", round.accuracy}}) {
    if (!std::isnan(value)) line += fmt::format(" {}:{:.6f}", name, value);
  }
  PrintLine(line + fmt::format(" time_cost(s):{:f}", round.seconds));
}

void BeginMetering() {
  if (TrainingMeter* meter = ProcessMeter()) meter->Begin({});
}

void MeterRound(const TrainOptions& options, const EpochRecord& round) {
  TrainingMeter* meter = ProcessMeter();
  if (meter == nullptr) return;
  const TrainingStep step{round.examples, round.loss * static_cast<double>(round.examples),
                          FromSeconds(round.seconds)};
  meter->AddStep(options.hides_rows() ? std::nullopt : std::optional(step));
  meter->Reach(static_cast<double>(round.index), options.federation->rounds);
  meter->Tested(round.accuracy);
}

Task SaveRound(const Subject& subject, Path model_dir, uint32_t round, Store& store,
               std::span<const TableSpec> tables) {
  co_await subject.Save(store, tables, EpochFolder(model_dir, round));
  PublishCurrent(SystemDisk(), model_dir, round);
}

}  // namespace

RoundRecorder::RoundRecorder(const TrainOptions& options, const Dataset* data)
    : options_(options), data_(data), summary_{.settings = options.settings} {
  if (options.federation->target_accuracy && (data == nullptr || !data->test)) {
    Fail<InputError>(
        "--target_accuracy needs test data on the scheduler; give --test_dir or --test_input, or a "
        "--data_dir with test files");
  }
  BeginMetering();
}

const Model& RoundRecorder::ModelFor(const DataShape& shape, uint64_t rows_skipped) {
  summary_.rows_skipped = rows_skipped;
  subject_ = Subject::For(options_, shape, NamesOf(data_));
  const FederationOptions& federation = *options_.federation;
  CheckModelFolder(options_.model_dir, *subject_, federation.rounds, [&](uint32_t round) {
    return round == federation.rounds || federation.SavesAfter(round);
  });
  return subject_->model();
}

Task RoundRecorder::RoundDone(EpochRecord& record, Store& store, std::span<const TableSpec> tables,
                              bool saved) {
  const Path folder = saved ? EpochFolder(options_.model_dir, record.index) : Path();
  TestScores scores;
  if (data_ != nullptr && data_->test)
    co_await subject_->Test(store, tables, folder, *data_->test, scores);
  record.accuracy = scores.accuracy;
  record.test_loss = scores.loss;
  if (options_.privacy.enabled()) {
    record.loss = scores.loss;
    record.train_accuracy = NAN;
  }
  summary_.examples += record.examples;
  summary_.train_seconds += record.seconds;
  MeterRound(options_, record);
  PrintRound(record);
}

Task RoundRecorder::Save(uint32_t round, Store& store, std::span<const TableSpec> tables) {
  return SaveRound(*subject_, options_.model_dir, round, store, tables);
}

void RoundRecorder::RunDone(std::span<const EpochRecord> history) {
  summary_.rounds.emplace(history.begin(), history.end());
  for (const EpochRecord& round : history) summary_.traffic[round.index] = round.traffic;
  const EpochRecord& last = history.back();
  if (const std::optional<double> target = options_.federation->target_accuracy) {
    summary_.reached_target = last.accuracy >= *target;
    LOG(INFO) << fmt::format("the target of {} was {} in {} rounds", *target,
                             summary_.reached_target ? "reached" : "not reached", last.index);
  }
  if (options_.privacy.enabled()) {
    summary_.privacy = {last.epsilon, options_.privacy.delta};
    summary_.privacy->Log();
  }
  if (!options_.summary.empty()) PublishFile(SystemDisk(), options_.summary, summary_.ToJson());
}

ClientRecorder::ClientRecorder(const TrainOptions& options, const Dataset& data)
    : options_(options),
      data_(data),
      summary_{.rows_skipped = data.rows_skipped, .settings = options.settings} {
  summary_.rounds.emplace();
  if (options.privacy.enabled()) summary_.privacy = {0, options.privacy.delta};
  BeginMetering();
}

const Model& ClientRecorder::ModelFor(const DataShape& shape) {
  if (!subject_) subject_ = Subject::For(options_, shape, NamesOf(&data_));
  round_start_ = SystemClock().Now();
  return subject_->model();
}

void ClientRecorder::RoundDone(uint32_t round, const Score& score) {
  if (options_.quiet) return;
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
  MeterRound(options_, record);
  PrintRound(record);
}

Task ClientRecorder::Save(uint32_t round, Store& store) {
  const Path folder = options_.model_dir / fmt::format("trainer_{}", options_.trainer.team.member);
  return SaveRound(*subject_, folder, round, store, subject_->model().Tables());
}

}  // namespace rowhouse
