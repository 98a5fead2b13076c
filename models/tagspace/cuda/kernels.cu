// All kernels, as one module. Tests compile this same source for the CPU.
#include <cmath>
#include <cstddef>

#include "models/tagspace/cuda/backward.cuh"
#include "models/tagspace/cuda/forward.cuh"
#include "models/tagspace/cuda/loss.cuh"
