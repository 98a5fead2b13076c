// Sparse keys fall into a fixed number of logical partitions. Servers hold whole partitions, and
// indexes grow one partition at a time.
#ifndef PS_TABLE_PARTITION_H_
#define PS_TABLE_PARTITION_H_

#include <cstdint>

#include "ps/base/hash.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Most small server counts divide it, and up to 36 servers get shares within 5% of each other.
inline constexpr uint32_t kPartitions = 720;

constexpr uint32_t PartitionOfHash(uint64_t hash) { return Scale(hash, kPartitions); }
constexpr uint32_t PartitionOf(Key key) { return PartitionOfHash(Mix(key)); }

}  // namespace rowhouse

#endif  // PS_TABLE_PARTITION_H_
