// The file that --summary asks for.
#ifndef TOOLS_TRAIN_SUMMARY_H_
#define TOOLS_TRAIN_SUMMARY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

struct Summary {
  struct Pass {
    double loss = 0;
    std::optional<double> accuracy{};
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
