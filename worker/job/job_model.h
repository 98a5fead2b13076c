#ifndef WORKER_JOB_JOB_MODEL_H_
#define WORKER_JOB_JOB_MODEL_H_

#include <cmath>
#include <memory>

#include "models/export/evaluation.h"
#include "worker/job/plan.h"

namespace rowhouse {

struct TestScores {
  double accuracy = NAN;
  // NaN for a tagger.
  double loss = NAN;
  std::optional<ClickScores> clicks{};

  // Those of a click model.
  void AddClicksTo(EpochRecord& record) const {
    if (!clicks) return;
    record.auc = clicks->auc;
    record.test_loss = clicks->log_loss;
    record.constant_loss = clicks->constant_log_loss;
  }
};

// The model that a run trains, with the ways to save and test it.
class JobModel {
 public:
  // `data` may be null, and must outlive it.
  JobModel(const JobPlan& plan, const DataShape& shape, const Dataset* data);

  // As the run needs it: on its threads, unless they race, and with dense tables if it hides rows.
  const Model& model() const { return *models_.back(); }

  // The values from which it starts, where they are not its tables' own.
  std::vector<TableValues> FirstWeights() const {
    return origin_.has_weights() ? origin_.WeightsFor(spec_) : std::vector<TableValues>();
  }

  const ModelSpec& spec() const { return spec_; }

  // Of a saved model, and what makes it so large.
  uint64_t SavedBytes() const { return family_.SavedBytes(spec_); }
  const std::string& sizes() const { return sizes_; }

  Task Save(Store& store, std::span<const TableSpec> tables, Path folder) const;
  // `saved` is a folder that holds these very weights, or empty.
  Task Test(Store& store, std::span<const TableSpec> tables, Path saved, const RowCache& rows,
            TestScores& scores) const;

 private:
  const ModelFamily& family_;
  const JobOrigin origin_;
  const ModelSpec spec_;
  const std::string sizes_;
  // The family's own, and then each wraps the one before.
  std::vector<std::unique_ptr<Model>> models_;
};

// A process that will train calls this before it reads its data. Throws InputError if the GPUs that
// the plan asks for cannot be used.
void OpenDevices(const JobPlan& plan);

}  // namespace rowhouse

#endif  // WORKER_JOB_JOB_MODEL_H_
