// NVIDIA's driver, loaded when a GPU is first asked for. Rowhouse links against nothing of CUDA.
#ifndef MODELS_TAGSPACE_CUDA_DRIVER_H_
#define MODELS_TAGSPACE_CUDA_DRIVER_H_

#include <cstddef>
#include <cstdint>

namespace rowhouse::cuda {

// The calls of the driver API that we use, typed as its stable ABI has them. Handles and device
// addresses are `void*`, and each call returns a CUresult.
struct Driver {
  static constexpr int kSuccess = 0;
  static constexpr int kOutOfMemory = 2;
  static constexpr int kNoDevice = 100;

  // Throws InputError if there is no driver.
  static const Driver& Get();

  const char* Describe(int result) const;

  int (*init)(unsigned flags);
  int (*get_error_string)(int result, const char** text);
  int (*device_get_count)(int* count);
  int (*device_get)(int* device, int ordinal);
  int (*device_get_name)(char* name, int size, int device);
  int (*primary_context_retain)(void** context, int device);
  int (*context_set_current)(void* context);
  int (*module_load_data)(void** module, const void* image);
  int (*module_get_function)(void** function, void* module, const char* name);
  int (*mem_alloc)(void** address, size_t bytes);
  int (*mem_free)(void* address);
  int (*mem_host_alloc)(void** address, size_t bytes, unsigned flags);
  int (*mem_free_host)(void* address);
  int (*stream_create)(void** stream, unsigned flags);
  int (*stream_destroy)(void* stream);
  int (*stream_synchronize)(void* stream);
  int (*copy_to_device)(void* to, const void* from, size_t bytes, void* stream);
  int (*copy_to_host)(void* to, const void* from, size_t bytes, void* stream);
  int (*launch_kernel)(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                       void* stream, void** arguments, void** extra);
};

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_DRIVER_H_
