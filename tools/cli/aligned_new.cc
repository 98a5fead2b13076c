// Replaces the program's aligned `new`. Before version 2.38, glibc's memalign cannot reuse a block
// that it has freed for another of the same size. So a run that makes and drops a model in every
// round would grow without end.
#include <cstddef>
#include <cstdint>
#include <new>

// The address of the whole block stands just before the aligned part.
void* operator new(size_t bytes, std::align_val_t alignment) {
  const auto boundary = static_cast<size_t>(alignment);
  const size_t spare = boundary + sizeof(void*);
  if (bytes > SIZE_MAX - spare) throw std::bad_alloc();
  char* const block = static_cast<char*>(operator new(bytes + spare));
  char* const aligned = block + spare - reinterpret_cast<uintptr_t>(block + spare) % boundary;
  reinterpret_cast<void**>(aligned)[-1] = block;
  return aligned;
}

void operator delete(void* aligned, std::align_val_t /*alignment*/) noexcept {
  if (aligned != nullptr) operator delete(static_cast<void**>(aligned)[-1]);
}

void operator delete(void* aligned, size_t /*bytes*/, std::align_val_t alignment) noexcept {
  operator delete(aligned, alignment);
}
