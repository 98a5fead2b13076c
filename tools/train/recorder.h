#ifndef TOOLS_TRAIN_RECORDER_H_
#define TOOLS_TRAIN_RECORDER_H_

#include <memory>

#include "tools/train/progress_bar.h"
#include "tools/train/subject.h"
#include "tools/train/summary.h"

namespace rowhouse {

class TrainingMeter;

// Keeps the log, the metrics and the summary of a run. On trainer 0 it also saves and tests each
// pass's model.
class Recorder final : public Observer {
 public:
  // Refuses now, and not after a pass, a model_dir that lacks the room.
  Recorder(const TrainOptions& options, const Dataset& data, uint64_t rows_in_pass,
           const Subject& subject);

  // Whose epsilon the summary is to give.
  void Watch(const PrivateRun& privacy) { privacy_ = &privacy; }
  // For weights that have spent more than its ledger knows of.
  void WithholdEpsilon() { epsilon_unknown_ = true; }

  void PassStarted(uint32_t pass) override;
  void BatchDone(uint32_t pass, uint64_t batch, const Score& score) override;
  Task PassDone(uint32_t pass, Score score, Store& store,
                std::span<const TableSpec> tables) override;
  void TrafficCounted(uint32_t pass, const Traffic& traffic) override {
    summary_.traffic[pass + 1] = traffic;
  }
  void RunDone() override;
  std::vector<EpochRecord>* history() override { return &summary_.history; }

  const Summary& summary() const { return summary_; }

 private:
  bool saves() const { return options_.trainer.team.member == 0; }
  void MeterBatch(uint32_t pass, uint64_t batch, const Score& score);
  void MeterPlace(double epochs);

  const TrainOptions& options_;
  const Dataset& data_;
  const Subject& subject_;
  const PrivateRun* privacy_ = nullptr;
  bool epsilon_unknown_ = false;
  Summary summary_;
  // Null without a terminal.
  std::unique_ptr<ProgressBar> bar_;
  // Null without --metrics_endpoint.
  TrainingMeter* const meter_;
  const uint64_t batches_in_pass_;
  Time last_step_;
  Time pass_start_;
  uint32_t timed_passes_ = 0;
  uint64_t last_batch_ = 0;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_RECORDER_H_
