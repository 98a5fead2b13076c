// The transpiler: which server holds what. These are pure functions of a table's spec and the
// number of servers, so every process works out the same plan and nobody has to hand it out.
#ifndef PS_PLAN_PLAN_H_
#define PS_PLAN_PLAN_H_

#include <cstdint>
#include <string>

#include "ps/table/partition.h"
#include "ps/table/table.h"

namespace rowhouse {

inline constexpr uint32_t kMostServers = kPartitions;

// One server's place among all.
struct ShardId {
  uint32_t index = 0;
  uint32_t count = 1;
};

// Partitions are dealt in runs, so another server count moves whole partitions.
constexpr uint32_t ShardOfPartition(uint32_t partition, uint32_t shards) {
  return partition * shards / kPartitions;
}

constexpr uint32_t FirstPartitionOf(ShardId shard) {
  return (shard.index * kPartitions + shard.count - 1) / shard.count;
}

constexpr uint32_t ShardOfKey(Key key, uint32_t shards) {
  return ShardOfPartition(PartitionOf(key), shards);
}

// A dense table of such a name lies whole on one server: that of the home.
inline std::string AtHome(const std::string& name, uint32_t home) {
  return name + "@" + std::to_string(home);
}
constexpr uint32_t ShardOfHome(uint32_t home, uint32_t shards) { return home % shards; }

// The rows of a dense table that a shard holds: none of a sparse one. The table is cut into blocks
// of whole rows, at most one for each shard and none under 8,192 floats, and they are dealt in
// turn, starting at a shard that the table's name chooses.
RowRange BlockOf(const TableSpec& spec, ShardId shard);

}  // namespace rowhouse

#endif  // PS_PLAN_PLAN_H_
