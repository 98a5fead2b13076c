// The models and summaries of a federated job.
#ifndef WORKER_JOB_ROUND_RECORDER_H_
#define WORKER_JOB_ROUND_RECORDER_H_

#include <memory>

#include "worker/federated/participant.h"
#include "worker/federated/scheduler.h"
#include "worker/job/callbacks.h"
#include "worker/job/job_model.h"
#include "worker/job/summary.h"

namespace rowhouse {

// The scheduler's. It tests after each round.
class RoundRecorder final : public RoundObserver {
 public:
  // `data` may be null. Throws InputError if there is a target and no way to tell when it is met.
  RoundRecorder(const JobPlan& plan, const Dataset* data, TrainCallbacks& callbacks);

  const Model& ModelFor(const DataShape& shape, uint64_t rows_skipped) override;
  std::vector<TableValues> FirstWeights() override { return model_->FirstWeights(); }
  Task RoundDone(EpochRecord& record, Store& store, std::span<const TableSpec> tables,
                 bool saved) override;
  Task Save(uint32_t round, Store& store, std::span<const TableSpec> tables) override;
  void RunDone(std::span<const EpochRecord> history) override;

  const Summary& summary() const { return summary_; }

 private:
  const JobPlan& plan_;
  const Dataset* data_;
  TrainCallbacks& callbacks_;
  std::unique_ptr<JobModel> model_;
  Summary summary_;
};

// A trainer's. Under `simulate` all trainers share one, which is quiet and saves nothing.
class ClientRecorder final : public ParticipantDelegate {
 public:
  ClientRecorder(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks);

  const Model& ModelFor(const DataShape& shape) override;
  void PrivacySpent(double epsilon) override { summary_.privacy->epsilon = epsilon; }
  void RoundDone(uint32_t round, const Score& score) override;
  Task Save(uint32_t round, Store& store) override;

  const Summary& summary() const { return summary_; }

 private:
  const JobPlan& plan_;
  const Dataset& data_;
  TrainCallbacks& callbacks_;
  std::unique_ptr<JobModel> model_;
  Summary summary_;
  Time round_start_;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_ROUND_RECORDER_H_
