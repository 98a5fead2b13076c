// A job with all its servers, readers and trainers in this process, on the code that real ones run.
#ifndef TOOLS_TRAIN_SIMULATE_H_
#define TOOLS_TRAIN_SIMULATE_H_

#include <vector>

#include "ps/server/options.h"
#include "tools/train/data_source.h"
#include "tools/train/summary.h"

namespace rowhouse {

class Simulator {
 public:
  // The runs must read the same data, which is loaded for the first. Returns the whole job's
  // summary.
  Summary Run(const TrainOptions& given, const std::vector<ShardOptions>& shards, uint32_t readers);

 private:
  JobData data_;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_SIMULATE_H_
