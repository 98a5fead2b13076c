#ifndef PS_TABLE_TIER_COUNTS_H_
#define PS_TABLE_TIER_COUNTS_H_

#include <cstdint>

namespace rowhouse {

// What a table's tier has done since the table was made or restored.
struct TierCounts {
  // Of the keys that were pulled or pushed, those whose rows had to be brought back into memory.
  uint64_t lookups = 0;
  uint64_t misses = 0;
  // Pages that those look-ups have read, and records that were written back.
  uint64_t reads = 0;
  uint64_t writes = 0;
  // Of its files now.
  uint64_t disk_bytes = 0;

  double hit_rate() const {
    return lookups > misses ? 1 - static_cast<double>(misses) / static_cast<double>(lookups) : 0;
  }
};

}  // namespace rowhouse

#endif  // PS_TABLE_TIER_COUNTS_H_
