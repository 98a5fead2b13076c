// The flags of `train`, which `launch` passes on.
#ifndef TOOLS_CLI_TRAIN_FLAGS_H_
#define TOOLS_CLI_TRAIN_FLAGS_H_

#include <gflags/gflags_declare.h>

#include "tools/cli/command.h"
#include "tools/cli/strategy_flags.h"
#include "tools/train/options.h"

DECLARE_string(summary);

namespace rowhouse {

// What to train, and how. With those of cluster_flags.h they are all the flags of `train`.
FlagNames TrainFlags();

// Checks them all, and reads no file. The options are for that trainer, but know no servers.
TrainOptions TrainOptionsFromFlags(Team team);

// The options that `from_flags` gives, with a way to ask it again if the preset is auto.
TrainOptions WithPreset(const std::function<TrainOptions()>& from_flags);

// Those that shape the result in any run, as `simulate` may sweep them.
FlagNames SweptFlags();

// Names the given flags that the chosen strategy, encoder and optimiser do not use.
void WarnOfIdleFlags();

// For a job whose trainers all get these flags: under fedavg, deals the rows to them unless each
// has its own.
void PartitionByDefault();

// What a server was told about the tables, if anything. It needs none of it, but must not seem to
// obey a flag that the trainers lack.
Settings GivenTableSettings();

}  // namespace rowhouse

#endif  // TOOLS_CLI_TRAIN_FLAGS_H_
