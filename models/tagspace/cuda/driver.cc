#include "models/tagspace/cuda/driver.h"

#include <dlfcn.h>

#include "ps/base/fail.h"

namespace rowhouse::cuda {
namespace {

Driver Load() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    Fail<InputError>("$use_cuda=1: no NVIDIA driver ({}); install one, or leave the flag out",
                     dlerror());
  }
  const auto find = [&]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) {
      Fail<InputError>("$use_cuda=1: the NVIDIA driver lacks {}; install a newer one", name);
    }
  };
  Driver driver{};
  find(driver.init, "cuInit");
  find(driver.get_error_string, "cuGetErrorString");
  find(driver.device_get_count, "cuDeviceGetCount");
  find(driver.device_get, "cuDeviceGet");
  find(driver.device_get_name, "cuDeviceGetName");
  find(driver.primary_context_retain, "cuDevicePrimaryCtxRetain");
  find(driver.context_set_current, "cuCtxSetCurrent");
  find(driver.module_load_data, "cuModuleLoadData");
  find(driver.module_get_function, "cuModuleGetFunction");
  find(driver.mem_alloc, "cuMemAlloc_v2");
  find(driver.mem_free, "cuMemFree_v2");
  find(driver.mem_host_alloc, "cuMemHostAlloc");
  find(driver.mem_free_host, "cuMemFreeHost");
  find(driver.stream_create, "cuStreamCreate");
  find(driver.stream_destroy, "cuStreamDestroy_v2");
  find(driver.stream_synchronize, "cuStreamSynchronize");
  find(driver.copy_to_device, "cuMemcpyHtoDAsync_v2");
  find(driver.copy_to_host, "cuMemcpyDtoHAsync_v2");
  find(driver.launch_kernel, "cuLaunchKernel");
  return driver;
}

}  // namespace

const Driver& Driver::Get() {
  static const Driver driver = Load();
  return driver;
}

const char* Driver::Describe(int result) const {
  const char* text = nullptr;
  return get_error_string(result, &text) == kSuccess ? text : "unknown error";
}

}  // namespace rowhouse::cuda
