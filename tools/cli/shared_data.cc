#include "tools/cli/shared_data.h"

#include <fmt/core.h>

#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "worker/data/input_files.h"

namespace rowhouse {

void RefusePipes(const TrainOptions& options) {
  const FlagNames data_flags = std::holds_alternative<IdOptions>(options.data)
                                   ? IdFlags()
                                   : FlagNames{"input", "test_input", "data_dir", "test_dir"};
  for (const std::string_view flag : data_flags) {
    if (const std::optional<Path> pipe = FindPipe(FlagInfo(flag).current_value)) {
      RefuseFlag(flag, fmt::format("{} is a pipe or device, which a job's processes cannot each "
                                   "read; save it to a file first",
                                   pipe->string()));
    }
  }
}

}  // namespace rowhouse
