#include "ps/base/pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "ps/base/cgroup.h"

namespace rowhouse {
namespace {

constexpr size_t kLeastMappedBytes = 16 << 10;
constexpr size_t kHugePageBytes = 2 << 20;
constexpr std::align_val_t kCacheLine{64};

// ZeroMQ aborts the process when malloc fails, so every mapping leaves this much address space.
constexpr size_t kSpareBytes = 96 << 20;

size_t RoundUp(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

char* Map(size_t bytes) {
  bytes = RoundUp(bytes, getpagesize());
  void* const wide = mmap(nullptr, bytes + kSpareBytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (wide == MAP_FAILED) throw AddressSpaceFull();
  // Mappings grow downwards, so the next one joins this one.
  munmap(wide, kSpareBytes);
  return static_cast<char*>(wide) + kSpareBytes;
}

char* MapHuge(size_t bytes, Pages::Use use) {
  bytes = RoundUp(bytes, getpagesize());
  char* wide = Map(bytes + kHugePageBytes);
  const size_t before = -reinterpret_cast<uintptr_t>(wide) % kHugePageBytes;
  if (before > 0) munmap(wide, before);
  munmap(wide + before + bytes, kHugePageBytes - before);
  const size_t small = use == Pages::Use::kPartly ? kHugePageBytes : 0;
  madvise(wide + before + small, bytes - small, MADV_HUGEPAGE);
  return wide + before;
}

}  // namespace

void CheckAddressSpace() { Map(0); }

Pages::Pages(size_t bytes, Use use) : bytes_(bytes) {
  if (bytes < kLeastMappedBytes) {
    data_ = std::memset(operator new(bytes, kCacheLine), 0, bytes);
  } else {
    data_ = bytes < kHugePageBytes ? Map(bytes) : MapHuge(bytes, use);
  }
}

Pages::~Pages() {
  if (bytes_ < kLeastMappedBytes) {
    operator delete(data_, kCacheLine);
  } else {
    munmap(data_, bytes_);
  }
}

void Pages::Release(size_t used, size_t used_before) {
  const auto round_up = [this](size_t bytes) {
    return std::min(bytes_, RoundUp(bytes, kHugePageBytes));
  };
  if (round_up(used) == round_up(used_before)) return;
  madvise(as<char>() + round_up(used), round_up(used_before) - round_up(used), MADV_DONTNEED);
}

void Pages::Clear(size_t used, size_t used_before) {
  std::memset(as<char>() + used, 0, std::min(used_before, RoundUp(used, kHugePageBytes)) - used);
  Release(used, used_before);
}

void* AllocateInHugePages(size_t bytes) {
  const bool is_large = bytes >= kHugePageBytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_large ? kHugePageBytes : static_cast<size_t>(kCacheLine), bytes) !=
      0)
    throw std::bad_alloc();
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

uint64_t MachineMemoryBytes(MemorySharers sharers) {
  const uint64_t physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({physical / sharers.machine, CgroupMemoryLimit() / sharers.cgroup,
                   uint64_t{address_space.rlim_cur}});
}

}  // namespace rowhouse
