#include "ps/plan/plan.h"

#include <algorithm>

namespace rowhouse {

RowRange BlockOf(const TableSpec& spec, ShardId shard) {
  if (spec.kind != TableKind::kDense) return {};
  constexpr uint64_t kLeastBlockFloats = 8192;
  const uint64_t worthwhile = std::max<uint64_t>(1, spec.rows * spec.width / kLeastBlockFloats);
  const uint64_t blocks = std::min({uint64_t{shard.count}, spec.rows, worthwhile});
  const uint64_t first_shard = HashBytes(spec.name) % shard.count;
  const uint64_t block = (shard.index + shard.count - first_shard) % shard.count;
  if (block >= blocks) return {};
  const uint64_t first = spec.rows * block / blocks;
  return {first, spec.rows * (block + 1) / blocks - first};
}

}  // namespace rowhouse
