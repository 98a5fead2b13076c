// TagSpace's convolutional network on NVIDIA GPUs. The tables stay on the host, so every store,
// strategy and optimiser works as it does without one.
#ifndef MODELS_TAGSPACE_CUDA_CUDA_TAGSPACE_H_
#define MODELS_TAGSPACE_CUDA_CUDA_TAGSPACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "models/tagspace/tagspace.h"

namespace rowhouse {

// Opens the first `count` GPUs, and returns their names. Throws an InputError that says why not.
std::string OpenGpus(uint32_t count);

struct CudaOptions {
  // Each batch is spread over this many GPUs.
  uint32_t devices = 1;
  // A larger batch goes through in slices that need about this many floats on a GPU.
  size_t slice_floats = size_t{1} << 25;
  // Also computes the first batch with a gradient on the CPU, and throws if the two differ.
  bool cross_checks = true;
};

// The model that `on_cpu` is, up to rounding. Its encoder must be the convolution. A batch gives
// the same bits each time, on the same kind and number of GPUs. They are opened by its first batch.
std::unique_ptr<Model> NewCudaTagSpace(TagSpace on_cpu, const CudaOptions& options);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CUDA_CUDA_TAGSPACE_H_
