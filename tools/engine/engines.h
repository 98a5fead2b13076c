// Each is null unless its engine's variables are set.
#ifndef TOOLS_ENGINE_ENGINES_H_
#define TOOLS_ENGINE_ENGINES_H_

#include <memory>

#include "tools/engine/engine.h"

namespace rowhouse {

std::unique_ptr<Engine> FindPaddle();
std::unique_ptr<Engine> FindOpenMpi();
std::unique_ptr<Engine> FindSlurm();
std::unique_ptr<Engine> FindIndexedJob();

}  // namespace rowhouse

#endif  // TOOLS_ENGINE_ENGINES_H_
