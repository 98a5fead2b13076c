#include "tools/engine/engine.h"

#include "tools/engine/engines.h"

namespace rowhouse {

std::unique_ptr<Engine> FindEngine() {
  // The innermost first: mpirun may run in a Slurm job, and either in a pod.
  for (const auto find : {FindPaddle, FindOpenMpi, FindSlurm, FindIndexedJob}) {
    if (std::unique_ptr<Engine> engine = find()) return engine;
  }
  return nullptr;
}

}  // namespace rowhouse
