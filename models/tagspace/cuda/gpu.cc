#include "models/tagspace/cuda/gpu.h"

#include <deque>
#include <mutex>

#include "models/tagspace/cuda/kernel_image.h"
#include "ps/base/fail.h"

namespace rowhouse::cuda {
namespace {

struct KernelInfo {
  const char* name;
  uint32_t threads;
};

// In the order of Kernel.
constexpr std::array<KernelInfo, 5> kKernels = {{{"LayOut", kLayOutThreads},
                                                 {"ConvMax", kConvThreads},
                                                 {"TextLoss", kLossThreads},
                                                 {"WordGradients", kWordThreads},
                                                 {"DenseGradients", kFilterThreads}}};

uint32_t CountDevices() {
  const Driver& driver = Driver::Get();
  int count = 0;
  int result = driver.init(0);
  if (result == Driver::kSuccess) result = driver.device_get_count(&count);
  if (result != Driver::kSuccess && result != Driver::kNoDevice) {
    Fail<InputError>("$use_cuda=1: the NVIDIA driver does not start ({}); see what nvidia-smi says",
                     driver.Describe(result));
  }
  return count;
}

}  // namespace

std::vector<const Gpu*> Gpu::Open(uint32_t count) {
  const uint32_t visible = CountDevices();
  if (visible == 0) {
    Fail<InputError>(
        "$use_cuda=1: the driver shows no GPU; check CUDA_VISIBLE_DEVICES, or leave the flag out");
  }
  if (visible < count) {
    Fail<InputError>(
        "$num_devices={}: the driver shows only {} GPU{}; give that many, and a larger "
        "$batch_size for the same batch",
        count, visible, visible == 1 ? "" : "s");
  }
  static std::mutex mutex;
  static std::deque<Gpu> opened;
  const std::lock_guard lock(mutex);
  while (opened.size() < count) opened.emplace_back(static_cast<int>(opened.size()));
  std::vector<const Gpu*> gpus(count);
  for (size_t i = 0; i < count; ++i) gpus[i] = &opened[i];
  return gpus;
}

Gpu::Gpu(int ordinal) : ordinal_(ordinal) {
  int device = 0;
  Check(driver_.device_get(&device, ordinal));
  std::array<char, 256> name{};
  Check(driver_.device_get_name(name.data(), name.size() - 1, device));
  name_ = name.data();
  Check(driver_.primary_context_retain(&context_, device));
  Select();
  void* module = nullptr;
  const int result = driver_.module_load_data(&module, KernelImage().data());
  if (result != Driver::kSuccess && KernelImage().empty()) {
    Fail<InputError>("$use_cuda=1: this build has no GPU kernels; build it with nvcc on the PATH");
  }
  if (result != Driver::kSuccess && result != Driver::kOutOfMemory) {
    Fail<InputError>(
        "$use_cuda=1: GPU {} ({}) cannot load this build's kernels ({}); build it with an nvcc "
        "that supports the GPU and is no newer than the driver",
        ordinal_, name_, driver_.Describe(result));
  }
  Check(result);
  for (size_t i = 0; i < kKernels.size(); ++i) {
    Check(driver_.module_get_function(&kernels_[i], module, kKernels[i].name));
  }
}

void Gpu::Check(int result) const {
  if (result == Driver::kSuccess) return;
  Fail("GPU {} ({}): {}; {}", ordinal_, name_, driver_.Describe(result),
       result == Driver::kOutOfMemory
           ? "choose smaller sizes, or a free GPU with CUDA_VISIBLE_DEVICES"
           : Spell("see what nvidia-smi says, or leave $use_cuda out"));
}

void Buffer::Reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  Free();
  // Allocating takes as long as many steps do, so leave room for a longer batch.
  bytes += bytes / 2;
  constexpr unsigned kForEveryGpu = 1;  // CU_MEMHOSTALLOC_PORTABLE
  gpu_.Select();
  void* address = nullptr;
  gpu_.Check(kind_ == Kind::kDevice ? gpu_.driver_.mem_alloc(&address, bytes)
                                    : gpu_.driver_.mem_host_alloc(&address, bytes, kForEveryGpu));
  address_ = address;
  capacity_ = bytes;
}

void Buffer::Free() {
  if (address_ == nullptr) return;
  gpu_.Select();
  (kind_ == Kind::kDevice ? gpu_.driver_.mem_free : gpu_.driver_.mem_free_host)(address_);
  address_ = nullptr;
  capacity_ = 0;
}

Stream::Stream(const Gpu& gpu) : gpu_(gpu) {
  constexpr unsigned kIndependent = 1;  // CU_STREAM_NON_BLOCKING
  gpu_.Select();
  gpu_.Check(gpu_.driver_.stream_create(&stream_, kIndependent));
}

Stream::~Stream() {
  gpu_.Select();
  gpu_.driver_.stream_synchronize(stream_);
  gpu_.driver_.stream_destroy(stream_);
}

void Stream::Upload(const Buffer& pinned, const Buffer& device, size_t begin, size_t end) {
  gpu_.Select();
  gpu_.Check(gpu_.driver_.copy_to_device(device.data() + begin, pinned.data() + begin, end - begin,
                                         stream_));
}

void Stream::Download(const Buffer& device, const Buffer& pinned, size_t begin, size_t end) {
  gpu_.Select();
  gpu_.Check(gpu_.driver_.copy_to_host(pinned.data() + begin, device.data() + begin, end - begin,
                                       stream_));
}

void Stream::Launch(Kernel kernel, Grid grid, KernelArgs args) {
  const auto index = static_cast<size_t>(kernel);
  void* argument = &args;
  gpu_.Select();
  gpu_.Check(gpu_.driver_.launch_kernel(gpu_.kernels_[index], grid.x, grid.y, grid.z,
                                        kKernels[index].threads, 1, 1, 0, stream_, &argument,
                                        nullptr));
}

void Stream::Wait() {
  gpu_.Select();
  gpu_.Check(gpu_.driver_.stream_synchronize(stream_));
}

}  // namespace rowhouse::cuda
