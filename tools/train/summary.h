// The file that --summary asks for.
#ifndef TOOLS_TRAIN_SUMMARY_H_
#define TOOLS_TRAIN_SUMMARY_H_

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

struct Summary {
  // Snapshots hold these very bytes.
  struct Pass {
    uint64_t index = 0;
    double loss = 0;
    // NaN without test data.
    double accuracy = NAN;
  };

  uint64_t examples = 0;
  uint64_t rows_skipped = 0;
  double train_seconds = 0;
  Settings settings{};
  std::vector<Pass> history{};

  // With the CPU time of this process so far.
  std::string ToJson() const;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_SUMMARY_H_
