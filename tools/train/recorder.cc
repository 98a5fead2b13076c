#include "tools/train/recorder.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "models/export/evaluation.h"
#include "models/export/model_dir.h"
#include "tools/train/benchmark_log.h"
#include "worker/save_model.h"

namespace rowhouse {

Recorder::Recorder(const TrainOptions& options, const Dataset& data, const TagSpaceConfig& network)
    : options_(options),
      data_(data),
      network_(network),
      summary_{.rows_skipped = data.rows_skipped, .settings = options.settings} {
  if (!saves()) return;
  SystemDisk().MakeFolder(options.model_dir);
  CheckWritable(SystemDisk(), EpochFolder(options.model_dir, 1));
  const std::vector<uint32_t> earlier = SavedEpochs(options.model_dir);
  if (!earlier.empty() && earlier.back() > options.trainer.passes) {
    LOG(WARNING) << fmt::format("{}: the epochs after {} are from an earlier run, and will stay",
                                options.model_dir.string(), options.trainer.passes);
  }
}

void Recorder::PassStarted(uint32_t pass) {
  PrintPassStart(pass);
  pass_start_ = SystemClock().Now();
}

void Recorder::BatchDone(uint32_t pass, uint64_t batch, const Score& score) {
  summary_.examples += score.examples;
  last_batch_ = batch;
  if (batch % options_.print_batch == 0) PrintBatch(pass, batch, options_.logged_batch_size, score);
}

Task Recorder::PassDone(uint32_t pass, Score score, Store& store,
                        std::span<const TableSpec> tables) {
  summary_.train_seconds += ToSeconds(SystemClock().Now() - pass_start_);
  summary_.history.push_back({.loss = score.loss / static_cast<double>(score.examples)});
  PrintPassEnd(pass, last_batch_, summary_.train_seconds);
  if (!saves()) co_return;

  const Path folder = EpochFolder(options_.model_dir, pass + 1);
  ModelWriter writer(SystemDisk(), folder, network_, data_.names ? &*data_.names : nullptr);
  co_await SaveModel(store, tables, writer);
  PublishCurrent(SystemDisk(), options_.model_dir, pass + 1);
  if (!data_.test) co_return;
  const double accuracy = Test(folder);
  summary_.history.back().accuracy = accuracy;
  LOG(INFO) << fmt::format("epoch {}: test accuracy {:.4f}", pass + 1, accuracy);
}

double Recorder::Test(const Path& model) const {
  const InferenceModel saved(model);
  Evaluation evaluation(saved);
  data_.test->Scan([&](const Example& example) { evaluation.Add(example); });
  return evaluation.PrecisionAtOne();
}

}  // namespace rowhouse
