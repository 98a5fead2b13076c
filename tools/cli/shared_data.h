// Data that several processes open.
#ifndef TOOLS_CLI_SHARED_DATA_H_
#define TOOLS_CLI_SHARED_DATA_H_

#include "tools/train/options.h"

namespace rowhouse {

// Each process, and each restart, would get some pieces of a pipe. Opens no data.
void RefusePipes(const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SHARED_DATA_H_
