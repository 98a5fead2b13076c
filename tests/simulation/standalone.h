#ifndef TESTS_SIMULATION_STANDALONE_H_
#define TESTS_SIMULATION_STANDALONE_H_

#include "tests/simulation/world.h"

namespace rowhouse {

// Runs teams of clients, one after another, against servers without a job that crash and are
// stopped. The clients add 1 to counters of their own, meet, and read them with every call. Throws
// unless each call that succeeds finds every earlier push there once, each rendezvous is of the
// same number for all, and only a client that may have lost something is told of a rollback.
void SimulateStandalone(uint64_t seed, Events& events);

// The same with a log, and a follower of each server: no acknowledged push may be lost.
void SimulateDurable(uint64_t seed, Events& events);

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_STANDALONE_H_
