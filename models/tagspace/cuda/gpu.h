// GPUs, their memory and their queues of work. A failed call throws an Error that names the GPU.
#ifndef MODELS_TAGSPACE_CUDA_GPU_H_
#define MODELS_TAGSPACE_CUDA_GPU_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "models/tagspace/cuda/driver.h"
#include "models/tagspace/cuda/kernel_args.h"

namespace rowhouse::cuda {

enum class Kernel : uint8_t { kLayOut, kConvMax, kTextLoss, kWordGradients, kDenseGradients };

// A device with our kernels loaded. It stays open until the process ends.
class Gpu {
 public:
  // The first `count` devices. Throws InputError if there are fewer, or they cannot run the
  // kernels.
  static std::vector<const Gpu*> Open(uint32_t count);

  explicit Gpu(int ordinal);

  const std::string& name() const { return name_; }

 private:
  friend class Buffer;
  friend class Stream;

  // Directs this thread's next calls to this GPU.
  void Select() const { driver_.context_set_current(context_); }
  void Check(int result) const;

  const Driver& driver_ = Driver::Get();
  int ordinal_;
  std::string name_;
  void* context_ = nullptr;
  std::array<void*, 5> kernels_{};
};

// Where an array lies in a Buffer.
template <typename T>
struct Region {
  size_t offset = 0;
};

// Places arrays one after another.
class Layout {
 public:
  template <typename T>
  Region<T> Add(size_t count) {
    constexpr size_t kAlignment = 128;
    const Region<T> region{bytes_};
    bytes_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return region;
  }

  size_t bytes() const { return bytes_; }

 private:
  size_t bytes_ = 0;
};

// Memory that only grows: the GPU's, or the host's, pinned so that any GPU can copy it directly.
class Buffer {
 public:
  enum class Kind : uint8_t { kDevice, kPinned };

  Buffer(const Gpu& gpu, Kind kind) : gpu_(gpu), kind_(kind) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { Free(); }

  // May lose the contents.
  void Reserve(size_t bytes);

  size_t capacity() const { return capacity_; }
  std::byte* data() const { return static_cast<std::byte*>(address_); }

  template <typename T>
  T* operator[](Region<T> region) const {
    return reinterpret_cast<T*>(data() + region.offset);
  }

 private:
  void Free();

  const Gpu& gpu_;
  Kind kind_;
  void* address_ = nullptr;
  size_t capacity_ = 0;
};

struct Grid {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

// Work that a GPU does in order while the caller goes on. Destroy it before the buffers that it
// uses.
class Stream {
 public:
  explicit Stream(const Gpu& gpu);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // Both copy the bytes from `begin` to `end`, which have the same offsets on either side.
  void Upload(const Buffer& pinned, const Buffer& device, size_t begin, size_t end);
  void Download(const Buffer& device, const Buffer& pinned, size_t begin, size_t end);
  void Launch(Kernel kernel, Grid grid, KernelArgs args);

  void Wait();

 private:
  const Gpu& gpu_;
  void* stream_ = nullptr;
};

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_GPU_H_
