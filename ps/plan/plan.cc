#include "ps/plan/plan.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace rowhouse {
namespace {

std::optional<uint32_t> HomeOf(std::string_view name) {
  const size_t at = name.rfind('@');
  if (at == std::string_view::npos) return std::nullopt;
  uint32_t home = 0;
  const auto [end, error] = std::from_chars(name.begin() + at + 1, name.end(), home);
  if (error != std::errc() || end != name.end()) return std::nullopt;
  return home;
}

}  // namespace

RowRange BlockOf(const TableSpec& spec, ShardId shard) {
  if (spec.kind != TableKind::kDense) return {};
  if (const std::optional<uint32_t> home = HomeOf(spec.name)) {
    return ShardOfHome(*home, shard.count) == shard.index ? RowRange{0, spec.rows} : RowRange{};
  }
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
