#include "ps/base/pages.h"

#include <malloc.h>
#include <sys/mman.h>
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

char* Map(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(data);
}

char* MapHuge(size_t bytes) {
  const size_t page = getpagesize();
  bytes = (bytes + page - 1) / page * page;
  char* wide = Map(bytes + kHugePageBytes);
  const size_t before = -reinterpret_cast<uintptr_t>(wide) % kHugePageBytes;
  if (before > 0) munmap(wide, before);
  munmap(wide + before + bytes, kHugePageBytes - before);
  // Not the start, or a table of one row would take a whole huge page.
  madvise(wide + before + kHugePageBytes, bytes - kHugePageBytes, MADV_HUGEPAGE);
  return wide + before;
}

}  // namespace

Pages::Pages(size_t bytes) : bytes_(bytes) {
  if (bytes < kLeastMappedBytes) {
    data_ = std::memset(operator new(bytes, kCacheLine), 0, bytes);
  } else {
    data_ = bytes < kHugePageBytes ? Map(bytes) : MapHuge(bytes);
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
    return std::min(bytes_, (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes);
  };
  if (round_up(used) == round_up(used_before)) return;
  madvise(as<char>() + round_up(used), round_up(used_before) - round_up(used), MADV_DONTNEED);
}

void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

uint64_t MachineMemoryBytes() {
  const uint64_t physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return std::min(physical, CgroupMemoryLimit());
}

}  // namespace rowhouse
