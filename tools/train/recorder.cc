#include "tools/train/recorder.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "models/export/evaluation.h"
#include "models/export/model_dir.h"
#include "models/export/model_writer.h"
#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "tools/train/baseline.h"
#include "tools/train/benchmark_log.h"
#include "worker/save_model.h"

namespace rowhouse {
namespace {

std::string ShowBytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

// What makes the model as large as it is, and where each number comes from.
std::string ShowSizes(const TrainOptions& options, const TagSpaceConfig& network) {
  const auto* ids = std::get_if<IdOptions>(&options.data);
  return fmt::format("{} words{} and {} tags{} at --emb_dim={} --hid_dim={}", network.words,
                     ids != nullptr ? fmt::format(" ({})", ids->vocab_text_path.string()) : "",
                     network.tags,
                     ids != nullptr ? fmt::format(" ({})", ids->vocab_tag_path.string()) : "",
                     network.emb_dim, network.hid_dim);
}

// Room for only some epochs is no error: they may replace earlier ones, or be removed as they come.
void CheckRoom(const TrainOptions& options, const TagSpaceConfig& network) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(options.model_dir, error);
  // Some network file systems give no figures.
  if (error || space.capacity == 0) return;
  const uint64_t bytes = WeightsBytes(network);
  const uint64_t epochs = space.available / bytes;
  if (epochs >= (options.saves_each_pass ? options.trainer.passes : 1)) return;
  const std::string problem =
      fmt::format("{}: a model of {} takes {}, and {} is free", options.model_dir.string(),
                  ShowSizes(options, network), ShowBytes(static_cast<double>(bytes)),
                  ShowBytes(static_cast<double>(space.available)));
  if (epochs == 0)
    Fail<InputError>("{}; check those sizes, or choose another --model_dir", problem);
  LOG(WARNING) << fmt::format("{}: room for {} of the {} epochs", problem, epochs,
                              options.trainer.passes);
}

// Trainers that share the data take a pass's rows in turn.
uint64_t RowsInPass(const TrainerOptions& trainer, const Dataset& data) {
  return data.train.rows() / (trainer.split == DataSplit::kShared ? trainer.team.size : 1);
}

}  // namespace

Recorder::Recorder(const TrainOptions& options, const Dataset& data, const TagSpaceConfig& network)
    : options_(options),
      data_(data),
      network_(network),
      summary_{.rows_skipped = data.rows_skipped, .settings = options.settings},
      bar_(ProgressBar::OnTerminal(options.trainer.passes, RowsInPass(options.trainer, data))) {
  if (!saves()) return;
  CheckRoom(options, network);
  std::vector<uint32_t> earlier = SavedEpochs(options.model_dir);
  std::erase_if(earlier, [&](uint32_t epoch) { return options.Saves(epoch); });
  if (earlier.empty()) return;
  LOG(WARNING) << fmt::format("{}: epoch {} will stay, from an earlier run",
                              options.model_dir.string(), fmt::join(earlier, ", "));
}

void Recorder::PassStarted(uint32_t pass) {
  if (bar_) bar_->StartPass(pass);
  PrintPassStart(pass);
  pass_start_ = SystemClock().Now();
}

void Recorder::BatchDone(uint32_t pass, uint64_t batch, const Score& score) {
  summary_.examples += score.examples;
  last_batch_ = batch;
  if (batch % options_.print_batch == 0) {
    if (bar_) bar_->MakeWayForOutput();
    PrintBatch(pass, batch, options_.logged_batch_size, score);
  }
  if (bar_) bar_->Advance(score);
}

Task Recorder::PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) {
  summary_.train_seconds += ToSeconds(SystemClock().Now() - pass_start_);
  // After a rollback, a pass may end a second time.
  std::erase_if(summary_.history, [=](const Summary::Pass& done) { return done.index > pass; });
  summary_.history.push_back({pass + 1, score.loss / static_cast<double>(score.examples)});
  if (bar_) bar_->Erase();
  PrintPassEnd(pass, last_batch_, summary_.train_seconds / ++timed_passes_);
  if (!saves() || !options_.Saves(pass + 1)) co_return;

  const Path folder = EpochFolder(options_.model_dir, pass + 1);
  ModelWriter writer(SystemDisk(), folder, network_, data_.names ? &*data_.names : nullptr);
  co_await SaveModel(store, tables, writer);
  PublishCurrent(SystemDisk(), options_.model_dir, pass + 1);
  if (!data_.test) co_return;
  const double accuracy = Test(folder);
  summary_.history.back().accuracy = accuracy;
  LOG(INFO) << fmt::format("epoch {}: test accuracy {:.4f}", pass + 1, accuracy);
}

void Recorder::RunDone() {
  if (saves() && data_.test && !summary_.history.empty() &&
      !std::isnan(summary_.history.back().accuracy)) {
    LogBaseline("the model", summary_.history.back().accuracy, *data_.test, data_);
  }
  if (!options_.summary.empty()) PublishFile(SystemDisk(), options_.summary, summary_.ToJson());
}

std::string Recorder::SaveState() const {
  // The latest, if there are more than a message could carry for every snapshot that is kept.
  constexpr size_t kMostPasses = 4096;
  const std::span history(summary_.history);
  return std::string(AsBytes(history.last(std::min(history.size(), kMostPasses))));
}

void Recorder::RestoreState(std::string_view state) {
  summary_.history = ItemsIn<Summary::Pass>(state);
}

double Recorder::Test(const Path& model) const {
  const InferenceModel saved(model);
  Evaluation evaluation(saved);
  data_.test->Scan([&](const Example& example) { evaluation.Add(example); });
  return evaluation.PrecisionAtOne();
}

}  // namespace rowhouse
