#ifndef PS_BASE_PAGES_H_
#define PS_BASE_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <utility>

namespace rowhouse {

// Zeroed memory that starts on a cache line. A large block comes straight from the kernel, in huge
// pages where it grants them: it costs nothing until it is touched, and all of it goes back when
// it is freed.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pages();

  template <typename T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  size_t bytes() const { return bytes_; }

  // Only the first `used` bytes are still needed, of `used_before`. Gives back what it can.
  void Release(size_t used, size_t used_before);

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// Has malloc keep some freed memory. Otherwise it returns each large message to the kernel, and
// pays a page fault for every 4 KB of the next. For `main`; a library leaves malloc alone.
void KeepFreedMemory();

// The memory of this machine, or what this process is allowed if that is less.
uint64_t MachineMemoryBytes();

}  // namespace rowhouse

#endif  // PS_BASE_PAGES_H_
