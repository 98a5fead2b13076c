// Which rows each process of a job reads.
#ifndef TOOLS_TRAIN_DATA_SOURCE_H_
#define TOOLS_TRAIN_DATA_SOURCE_H_

#include <optional>
#include <vector>

#include "tools/train/options.h"
#include "worker/federated/own_records.h"

namespace rowhouse {

// Whether the paths differ from trainer to trainer.
bool NamesTrainers(const TrainOptions& options);

// Where that trainer keeps its records. They go by its data, since a node may have another number
// after a restart.
RecordOptions RecordOptionsFor(const TrainOptions& options, uint32_t trainer);

// For the trainer that the options place, after any partition.
Dataset LoadOwnData(const TrainOptions& options);

// What a scheduler has use for: test rows and names. It may have neither.
std::optional<Dataset> LoadSchedulersData(const TrainOptions& options);

// The data of a whole job, for a reader or a simulation.
class JobData {
 public:
  // Later calls must name the same files. They only deal the rows anew, unless the job becomes or
  // ceases to be federated.
  void Load(const TrainOptions& options);

  const Dataset& DataOf(uint32_t trainer) const { return data_[data_.size() == 1 ? 0 : trainer]; }
  const RowCache& RowsOf(uint32_t trainer) const {
    return parts_.empty() ? DataOf(trainer).train : parts_[trainer];
  }
  // Null if a scheduler has no use for any, or there is none.
  const Dataset* ForScheduler(const TrainOptions& options) const;

 private:
  // For all trainers, or for each.
  std::vector<Dataset> data_;
  std::vector<RowCache> parts_;
  std::optional<Dataset> schedulers_data_;
  bool federated_ = false;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_DATA_SOURCE_H_
