#ifndef TOOLS_CLI_SIMULATION_H_
#define TOOLS_CLI_SIMULATION_H_

#include <string>

#include "tools/train/simulate.h"

namespace rowhouse {

// Checks the flags of a simulated run, and reads no file.
TrainOptions SimulationFromFlags();

// Runs it, and returns its summary.
std::string Simulate(Simulator& simulator);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SIMULATION_H_
