#ifndef PS_TABLE_CACHE_MARKS_H_
#define PS_TABLE_CACHE_MARKS_H_

#include <cstdint>

namespace rowhouse {

// The bits that a record in memory has while there is a tier behind it.
enum CacheMark : uint8_t {
  // The tier has a copy.
  kStored = 1U << 0,
  // It differs from that copy, or there is none.
  kDirty = 1U << 1,
  // A pull and the push that follows it are one use. Only a second of either kind is a reuse.
  kPulled = 1U << 2,
  kPushed = 1U << 3,
  kReused = 1U << 4,
  // Eviction has not yet looked at it.
  kFresh = 1U << 5,
  // It was reused, and is not evicted until it ceases to be.
  kProtected = 1U << 6,
};

}  // namespace rowhouse

#endif  // PS_TABLE_CACHE_MARKS_H_
