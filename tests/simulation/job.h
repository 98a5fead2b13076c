#ifndef TESTS_SIMULATION_JOB_H_
#define TESTS_SIMULATION_JOB_H_

#include "tests/simulation/world.h"

namespace rowhouse {

// Draws a training job, and runs it once unharmed and once with bad luck. Throws unless every
// process ends, none fails before the work is done, and the strategy keeps its promise:
//
// Under sync and geo, each pass ends with the unharmed run's tables and loss, bit for bit. Unless
// a disk fills up, no more than two snapshot intervals are replayed.
//
// Under async and ssp, a trainer that has taken a step rejoins without a rollback. Each crash loses
// at most two batches of each trainer, and repeats no batch more than once; under ssp it repeats at
// most staleness + 4 of each trainer.
void SimulateJob(uint64_t seed, Events& events);

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_JOB_H_
