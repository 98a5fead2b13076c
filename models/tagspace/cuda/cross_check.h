#ifndef MODELS_TAGSPACE_CUDA_CROSS_CHECK_H_
#define MODELS_TAGSPACE_CUDA_CROSS_CHECK_H_

#include <atomic>
#include <memory>

#include "models/tagspace/tagspace.h"

namespace rowhouse::cuda {

// Wraps a GPU's computation. Until `verified` is set, it also computes each batch on the CPU, and
// throws an Error if the loss or a gradient differs. The first batch with a gradient sets it.
// Checking changes no result. The references must outlive the computation.
std::unique_ptr<Computation> CrossChecked(std::unique_ptr<Computation> on_gpu,
                                          const TagSpace& on_cpu, std::atomic<bool>& verified);

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_CROSS_CHECK_H_
