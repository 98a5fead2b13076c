#ifndef PS_BASE_PAGES_H_
#define PS_BASE_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace rowhouse {

// The kernel refuses a mapping, as under `ulimit -v`. It is thrown while there is still room for
// messages and a snapshot, so a caller may go on.
class AddressSpaceFull : public std::bad_alloc {};

// Throws AddressSpaceFull if no more than that room is left.
void CheckAddressSpace();

// Zeroed memory that starts on a cache line. A large block comes straight from the kernel, in huge
// pages where it grants them: it costs nothing until it is touched, and all of it goes back when
// it is freed.
class Pages {
 public:
  // Unless a block will be filled, it starts with small pages, so that a little use costs little.
  enum class Use : uint8_t { kPartly, kWholly };

  Pages() = default;
  // Throws AddressSpaceFull.
  explicit Pages(size_t bytes, Use use = Use::kPartly);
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
  // The same, and the bytes between the two become zeros again.
  void Clear(size_t used, size_t used_before);

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// Throws std::bad_alloc. Free it with std::free.
void* AllocateInHugePages(size_t bytes);

// For a std::vector that is read at random: a large one lies in huge pages, so that a look-up
// rarely waits for the page table.
template <typename T>
struct HugePageAllocator {
  using value_type = T;

  T* allocate(size_t count) { return static_cast<T*>(AllocateInHugePages(count * sizeof(T))); }
  void deallocate(T* items, size_t /*count*/) { std::free(items); }
  bool operator==(const HugePageAllocator&) const = default;
};

// Has malloc keep some freed memory. Otherwise it returns each large message to the kernel, and
// pays a page fault for every 4 KB of the next. For `main`; a library leaves malloc alone.
void KeepFreedMemory();

// The numbers of processes, this one included, that divide a limit equally.
struct MemorySharers {
  uint32_t machine = 1;
  uint32_t cgroup = 1;
};

// The least of this process's parts of the machine's memory and of its cgroup's limit, and of its
// own `ulimit -v`.
uint64_t MachineMemoryBytes(MemorySharers sharers = {});

}  // namespace rowhouse

#endif  // PS_BASE_PAGES_H_
