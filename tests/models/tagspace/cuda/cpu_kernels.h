// The source of the GPU kernels, compiled for the CPU.
#ifndef TESTS_MODELS_TAGSPACE_CUDA_CPU_KERNELS_H_
#define TESTS_MODELS_TAGSPACE_CUDA_CPU_KERNELS_H_

#include <string_view>

#include "models/tagspace/cuda/kernel_args.h"

namespace rowhouse::emulator {

using Kernel = void (*)(cuda::KernelArgs);

struct Dim3 {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
};

// Null if there is none.
Kernel FindKernel(std::string_view name);

// Each block finds its shared memory full of NaNs. For one thread at a time.
void RunGrid(Kernel kernel, Dim3 grid, uint32_t threads, const cuda::KernelArgs& args);

}  // namespace rowhouse::emulator

#endif  // TESTS_MODELS_TAGSPACE_CUDA_CPU_KERNELS_H_
