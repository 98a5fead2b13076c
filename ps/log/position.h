#ifndef PS_LOG_POSITION_H_
#define PS_LOG_POSITION_H_

#include <cstdint>

namespace rowhouse {

// What an acknowledged change outlasts.
enum class Durability : uint8_t { kNothing, kKill, kPowerCut };

inline Durability DurabilityOf(bool durable, bool fsync) {
  if (!durable) return Durability::kNothing;
  return fsync ? Durability::kPowerCut : Durability::kKill;
}

// A place in a shard's history, between two commits.
struct LogPosition {
  // The number of the next commit.
  uint64_t commit = 0;
  // That of the last frame before it. 0 if it is unknown.
  uint64_t state = 0;

  bool operator==(const LogPosition&) const = default;
};

}  // namespace rowhouse

#endif  // PS_LOG_POSITION_H_
