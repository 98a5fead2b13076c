// The flags that say how trainers cooperate.
#ifndef TOOLS_CLI_STRATEGY_FLAGS_H_
#define TOOLS_CLI_STRATEGY_FLAGS_H_

#include "tools/cli/command.h"
#include "worker/strategy/choice.h"

namespace rowhouse {

// All but --strategy, --staleness and --local_steps, which every run's settings have.
FlagNames DenseStrategyFlags();
// Those of them that the chosen strategy uses.
FlagNames UsedDenseStrategyFlags();

bool IsFederated();

// Under fedavg, the default. Refuses what the team, the optimiser or a sparse model cannot do.
StrategyChoice StrategyFromFlags(uint32_t trainers, bool dense_model);

void WarnOfIdleStrategyFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_STRATEGY_FLAGS_H_
