#ifndef MODELS_TAGSPACE_CUDA_KERNEL_IMAGE_H_
#define MODELS_TAGSPACE_CUDA_KERNEL_IMAGE_H_

#include <string_view>

namespace rowhouse::cuda {

// kernels.cu as nvcc compiled it for every architecture, or an empty string if the build found no
// nvcc. compile_kernels.sh writes the definition.
std::string_view KernelImage();

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_KERNEL_IMAGE_H_
