#ifndef WORKER_JOB_DATA_SOURCE_H_
#define WORKER_JOB_DATA_SOURCE_H_

#include <memory>
#include <optional>
#include <string>

#include "worker/data/training_rows.h"
#include "worker/job/callbacks.h"
#include "worker/job/plan.h"

namespace rowhouse {

class ReaderConnection;
class RemoteRows;

// The data of a trainer's or a scheduler's process: from its files, or from the readers.
class DataSource {
 public:
  // The plan must outlive it.
  explicit DataSource(const JobPlan& given);
  DataSource(const DataSource&) = delete;
  DataSource& operator=(const DataSource&) = delete;
  ~DataSource();

  // First one of these. The scheduler's data are null if it has none.
  const Dataset& LoadForTrainer();
  const Dataset* LoadForScheduler();

  // Then this: the plan, with what depends on the data.
  JobPlan ResolvePlan(TrainCallbacks& callbacks);

  // Then these, in a trainer.
  const Dataset& data() const { return data_; }
  const TrainingRows& rows() const { return *rows_; }

  // Tells any readers that this trainer has ended. `failure` is empty if all went well.
  void Leave(const std::string& failure);

 private:
  void Fetch(uint32_t trainer, bool with_test_rows);

  const JobPlan& given_;
  Dataset data_;
  // With readers.
  std::unique_ptr<ReaderConnection> connection_;
  std::unique_ptr<RemoteRows> remote_;
  Settings chosen_;
  // Without.
  std::optional<LocalRows> local_;
  const TrainingRows* rows_ = nullptr;
};

// The settings that decide which rows a reader has for each trainer.
Settings ReadingTerms(const JobPlan& plan);

}  // namespace rowhouse

#endif  // WORKER_JOB_DATA_SOURCE_H_
