// A job with all its servers and trainers in this process, on the code that real ones run.
#ifndef TOOLS_TRAIN_SIMULATE_H_
#define TOOLS_TRAIN_SIMULATE_H_

#include <vector>

#include "ps/server/options.h"
#include "tools/train/options.h"
#include "tools/train/summary.h"

namespace rowhouse {

class Loopback;

class Simulator {
 public:
  // The runs must read the same data, which is loaded for the first. Returns the whole job's
  // summary.
  Summary Run(const TrainOptions& given, const std::vector<ShardOptions>& shards);

 private:
  void Load(const TrainOptions& options);
  const Dataset& DataOf(uint32_t trainer) const { return data_[data_.size() == 1 ? 0 : trainer]; }
  const RowCache& RowsOf(uint32_t trainer) const {
    return parts_.empty() ? DataOf(trainer).train : parts_[trainer];
  }
  Summary RunTeam(const TrainOptions& options, Loopback& network) const;
  Summary RunFederation(const TrainOptions& options, Loopback& network) const;

  // For all trainers, or for each.
  std::vector<Dataset> data_;
  std::vector<RowCache> parts_;
  std::optional<Dataset> schedulers_data_;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_SIMULATE_H_
