// Public. An array of floats for vector kernels. It is a std::vector, and owns its values and may
// be shared between threads as any other.
#ifndef PS_BASE_FLOATS_H_
#define PS_BASE_FLOATS_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace rowhouse {

// Starts an array on a cache line, and leaves the elements that `resize` adds uninitialised. Only
// the name Floats is promised, not this one.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr size_t kAlignment = 64;

  CacheLineAllocator() = default;
  template <typename U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  // Not aligned `new`: before version 2.38, glibc cannot reuse such a block for another of the same
  // size, so a run that makes a model in every round would grow without end. The byte before the
  // array holds its distance from the start of the block.
  T* allocate(size_t count) {
    auto* const block = static_cast<uint8_t*>(operator new(count * sizeof(T) + kAlignment));
    const size_t padding = kAlignment - reinterpret_cast<uintptr_t>(block) % kAlignment;
    block[padding - 1] = static_cast<uint8_t>(padding);
#ifdef __SANITIZE_ADDRESS__
    ASAN_POISON_MEMORY_REGION(block + padding + count * sizeof(T), kAlignment - padding);
#endif
    return reinterpret_cast<T*>(block + padding);
  }
  void deallocate(T* items, size_t /*count*/) {
    auto* const array = reinterpret_cast<uint8_t*>(items);
    operator delete(array - array[-1]);
  }
  void construct(T* /*item*/) {}
  bool operator==(const CacheLineAllocator&) const = default;
};

// Floats(n) and resize(n) leave new values unset; Floats(n, 0) and assign(n, 0) clear them.
using Floats = std::vector<float, CacheLineAllocator<float>>;

}  // namespace rowhouse

#endif  // PS_BASE_FLOATS_H_
