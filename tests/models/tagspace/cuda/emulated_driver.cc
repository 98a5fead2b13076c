// A libcuda.so.1 whose GPUs are the CPU. It ignores the image that it is given, and runs the same
// kernels from their source. A stream does nothing until it is waited for, and new memory is full
// of NaNs, so that a host which reads too early, or a kernel which reads what nobody wrote, shows.
//
//   EMULATED_GPUS       how many there are; 3 if unset
//   EMULATED_GPU_BYTES  the largest allocation that succeeds
//   EMULATED_GPU_SKIPS  the name of a kernel that does nothing
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "models/tagspace/cuda/driver.h"
#include "tests/models/tagspace/cuda/cpu_kernels.h"

namespace rowhouse::emulator {
namespace {

constexpr int kSuccess = cuda::Driver::kSuccess;
constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = cuda::Driver::kOutOfMemory;

// A context is the number of its GPU, plus one.
thread_local uintptr_t current_context = 0;

struct Stream {
  uintptr_t context = current_context;
  std::vector<std::function<void()>> queue;
};

std::mutex mutex;
// The context of each allocation on a GPU, by its first byte.
std::map<const void*, uintptr_t, std::greater<>> owners;

long long NumberIn(const char* variable, long long otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : std::atoll(text);
}

void* Allocate(size_t bytes) {
  constexpr size_t kAlignment = 256;
  bytes = (bytes / kAlignment + 1) * kAlignment;
  return std::memset(std::aligned_alloc(kAlignment, bytes), 0xff, bytes);
}

// The stream, the memory and the calling thread must all belong to one GPU.
int Enqueue(Stream* stream, const void* on_device, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  const auto owner = owners.lower_bound(on_device);
  if (owner == owners.end() || owner->second != current_context) return kInvalidValue;
  if (stream->context != current_context) return kInvalidValue;
  stream->queue.push_back(std::move(work));
  return kSuccess;
}

template <typename T>
int Answer(T* out, T value) {
  *out = value;
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) {
  return NumberIn("EMULATED_GPUS", 3) == 0 ? cuda::Driver::kNoDevice : kSuccess;
}

int cuGetErrorString(int result, const char** text) {
  return Answer<const char*>(text, result == kOutOfMemory ? "out of memory" : "invalid argument");
}

int cuDeviceGetCount(int* count) { return Answer<int>(count, NumberIn("EMULATED_GPUS", 3)); }
int cuDeviceGet(int* device, int ordinal) { return Answer(device, ordinal); }

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "Emulator %d", device);
  return kSuccess;
}

int cuDevicePrimaryCtxRetain(uintptr_t* context, int device) {
  return Answer<uintptr_t>(context, device + 1);
}

int cuCtxSetCurrent(uintptr_t context) { return Answer(&current_context, context); }
int cuModuleLoadData(void** module, const void* /*image*/) { return Answer<void*>(module, &mutex); }

int cuModuleGetFunction(Kernel* kernel, void* /*module*/, const char* name) {
  const char* skipped = std::getenv("EMULATED_GPU_SKIPS");
  *kernel = FindKernel(name);
  if (skipped != nullptr && std::strcmp(skipped, name) == 0) *kernel = [](cuda::KernelArgs) {};
  return *kernel == nullptr ? kInvalidValue : kSuccess;
}

int cuMemAlloc_v2(void** address, size_t bytes) {
  if (bytes > static_cast<size_t>(NumberIn("EMULATED_GPU_BYTES", 1 << 30))) return kOutOfMemory;
  const std::lock_guard lock(mutex);
  *address = Allocate(bytes);
  owners[*address] = current_context;
  return kSuccess;
}

int cuMemFree_v2(void* address) {
  const std::lock_guard lock(mutex);
  owners.erase(address);
  std::free(address);
  return kSuccess;
}

int cuMemHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
  return Answer(address, Allocate(bytes));
}

int cuMemFreeHost(void* address) {
  std::free(address);
  return kSuccess;
}

int cuStreamCreate(Stream** stream, unsigned /*flags*/) { return Answer(stream, new Stream); }

int cuStreamDestroy_v2(Stream* stream) {
  delete stream;
  return kSuccess;
}

int cuStreamSynchronize(Stream* stream) {
  const std::lock_guard lock(mutex);
  for (const auto& work : stream->queue) work();
  stream->queue.clear();
  return kSuccess;
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return Enqueue(stream, to, [=] { std::memcpy(to, from, bytes); });
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return Enqueue(stream, from, [=] { std::memcpy(to, from, bytes); });
}

int cuLaunchKernel(Kernel kernel, unsigned x, unsigned y, unsigned z, unsigned threads,
                   unsigned /*block_y*/, unsigned /*block_z*/, unsigned /*shared_bytes*/,
                   Stream* stream, void** arguments, void** /*extra*/) {
  if (x == 0 || y == 0 || z == 0 || y > 65535 || z > 65535) return kInvalidValue;
  const auto args = *static_cast<const cuda::KernelArgs*>(arguments[0]);
  return Enqueue(stream, args.conv_w, [=] { RunGrid(kernel, {x, y, z}, threads, args); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace rowhouse::emulator
