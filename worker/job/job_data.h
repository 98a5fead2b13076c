// Which rows each process of a job reads.
#ifndef WORKER_JOB_JOB_DATA_H_
#define WORKER_JOB_JOB_DATA_H_

#include <optional>
#include <vector>

#include "worker/federated/own_records.h"
#include "worker/job/plan.h"

namespace rowhouse {

// Whether the paths differ from trainer to trainer.
bool NamesTrainers(const JobPlan& plan);

// For data that several processes open, each of which would get some pieces of a pipe. Opens none.
void RefusePipes(const JobPlan& plan);

// Where that trainer keeps its records. They go by its data, since a node may have another number
// after a restart.
RecordOptions RecordOptionsFor(const JobPlan& plan, uint32_t trainer);

// The data of the plan's own trainer, after any partition.
Dataset LoadOwnData(const JobPlan& plan);

// What a scheduler has use for: test rows and names. It may have neither.
std::optional<Dataset> LoadSchedulersData(const JobPlan& plan);

// The data of a whole job, for a reader or a simulation.
class JobData {
 public:
  // Later calls must name the same files. They only deal the rows anew, unless a setting
  // makes them load otherwise.
  void Load(const JobPlan& plan);

  const Dataset& DataOf(uint32_t trainer) const { return data_[data_.size() == 1 ? 0 : trainer]; }
  const RowCache& RowsOf(uint32_t trainer) const {
    return parts_.empty() ? DataOf(trainer).train : parts_[trainer];
  }
  // Null if a scheduler has no use for any, or there is none.
  const Dataset* ForScheduler(const JobPlan& plan) const;

 private:
  // For all trainers, or for each.
  std::vector<Dataset> data_;
  std::vector<RowCache> parts_;
  std::optional<Dataset> schedulers_data_;
  Settings terms_;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_JOB_DATA_H_
