// The flags of `train`, which `launch` passes on.
#ifndef TOOLS_CLI_TRAIN_FLAGS_H_
#define TOOLS_CLI_TRAIN_FLAGS_H_

#include <gflags/gflags_declare.h>

#include "tools/cli/command.h"
#include "tools/train/options.h"

DECLARE_string(summary);

namespace rowhouse {

// What to train, and how. With those of cluster_flags.h they are all the flags of `train`.
FlagNames TrainFlags();

// Checks them all, and reads no file. The options are those of a local run.
TrainOptions TrainOptionsFromFlags();

// Names the given flags that the chosen strategy, encoder and optimiser do not use.
void WarnOfIdleFlags();

bool PresetIsAuto();

// Flags that were given keep their values.
void SetFlagDefaults(const Settings& defaults);

// What a server was told about the tables, if anything. It needs none of it, but must not seem to
// obey a flag that the trainers lack.
Settings GivenTableSettings();

}  // namespace rowhouse

#endif  // TOOLS_CLI_TRAIN_FLAGS_H_
