// Public. An array of floats for vector kernels. It is a std::vector, and owns its values and may
// be shared between threads as any other. Of the names here, only Floats is promised.
#ifndef PS_BASE_FLOATS_H_
#define PS_BASE_FLOATS_H_

#include <cstddef>
#include <vector>

namespace rowhouse {

void* AllocateOnCacheLine(size_t bytes);
void FreeOnCacheLine(void* array);

// Starts an array on a cache line, and leaves the elements that `resize` adds uninitialised.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;

  CacheLineAllocator() = default;
  template <typename U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateOnCacheLine(count * sizeof(T))); }
  void deallocate(T* items, size_t /*count*/) { FreeOnCacheLine(items); }
  void construct(T* /*item*/) {}
  bool operator==(const CacheLineAllocator&) const = default;
};

// Floats(n) and resize(n) leave new values unset; Floats(n, 0) and assign(n, 0) clear them.
using Floats = std::vector<float, CacheLineAllocator<float>>;

}  // namespace rowhouse

#endif  // PS_BASE_FLOATS_H_
