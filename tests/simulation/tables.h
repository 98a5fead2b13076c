#ifndef TESTS_SIMULATION_TABLES_H_
#define TESTS_SIMULATION_TABLES_H_

#include "tests/simulation/world.h"

namespace rowhouse {

// Both throw Violation if a promise is broken.

// One client calls every verb at random, and each answer must be that of a trivial model.
void SimulateVerbs(uint64_t seed, Events& events);

// Eight clients add to counters on three servers, while a ninth takes checkpoints.
void SimulateCheckpoints(uint64_t seed, Events& events);

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_TABLES_H_
