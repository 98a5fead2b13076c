#ifndef WORKER_JOB_RECORDER_H_
#define WORKER_JOB_RECORDER_H_

#include "worker/job/callbacks.h"
#include "worker/job/job_model.h"
#include "worker/job/summary.h"

namespace rowhouse {

// Keeps the summary of a run, and tells the callbacks. On trainer 0 it also saves and tests each
// pass's model.
class Recorder final : public Observer {
 public:
  // Refuses now, and not after a pass, a model_dir that lacks the room.
  Recorder(const JobPlan& plan, const Dataset& data, uint64_t rows_in_pass, const JobModel& model,
           TrainCallbacks& callbacks);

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
  bool saves() const { return plan_.trainer.team.member == 0; }

  const JobPlan& plan_;
  const Dataset& data_;
  const JobModel& model_;
  TrainCallbacks& callbacks_;
  const PrivateRun* privacy_ = nullptr;
  bool epsilon_unknown_ = false;
  Summary summary_;
  Time last_step_;
  Time pass_start_;
  uint32_t timed_passes_ = 0;
  uint64_t last_batch_ = 0;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_RECORDER_H_
