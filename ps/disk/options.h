#ifndef PS_DISK_OPTIONS_H_
#define PS_DISK_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <string>

#include "ps/base/disk.h"

namespace rowhouse {

struct TierOptions {
  static constexpr double kLeastCacheGb = 1e-6;
  static constexpr double kMostCacheGb = 1e6;

  // For that server, in the folder that the user has named.
  static TierOptions In(const Path& disk_dir, uint32_t server, double cache_gb) {
    return {disk_dir / ("tier_" + std::to_string(server)), static_cast<uint64_t>(cache_gb * 1e9)};
  }

  // One process's own. If it is empty, all rows stay in memory.
  Path folder{};
  // For rows, their indexes and filters, and the rows on their way to the disk.
  uint64_t cache_bytes = 0;
  // If set, it is called from another thread whenever a prefetch or a write-back has ended.
  std::function<void()> wake{};

  bool enabled() const { return !folder.empty(); }
};

}  // namespace rowhouse

#endif  // PS_DISK_OPTIONS_H_
