#include "ps/base/floats.h"

#include <cstdint>
#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace rowhouse {

// Not aligned `new`: before version 2.38, glibc cannot reuse such a block for another of the same
// size, so a run that makes a model in every round would grow without end. The byte before the
// array holds its distance from the start of the block.
void* AllocateOnCacheLine(size_t bytes) {
  constexpr size_t kAlignment = 64;
  auto* const block = static_cast<uint8_t*>(operator new(bytes + kAlignment));
  const size_t padding = kAlignment - reinterpret_cast<uintptr_t>(block) % kAlignment;
  block[padding - 1] = static_cast<uint8_t>(padding);
#ifdef __SANITIZE_ADDRESS__
  // The rest of the block would hide a small overrun of the array.
  ASAN_POISON_MEMORY_REGION(block + padding + bytes, kAlignment - padding);
#endif
  return block + padding;
}

void FreeOnCacheLine(void* array) {
  auto* const start = static_cast<uint8_t*>(array);
  operator delete(start - start[-1]);
}

}  // namespace rowhouse
