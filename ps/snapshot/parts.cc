#include "ps/snapshot/parts.h"

#include <algorithm>
#include <map>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

RowRange PartitionsOf(ShardId shard) {
  const uint32_t first = FirstPartitionOf(shard);
  return {first, FirstPartitionOf({shard.index + 1, shard.count}) - first};
}

bool Overlap(RowRange a, RowRange b) {
  return std::max(a.first, b.first) < std::min(a.first + a.count, b.first + b.count);
}

bool HasRowsFor(const Contents& contents, ShardId shard) {
  return Overlap(PartitionsOf(contents.shard), PartitionsOf(shard)) ||
         std::ranges::any_of(contents.tables, [&](const SavedTable& table) {
           return Overlap(BlockOf(table.spec, contents.shard), BlockOf(table.spec, shard));
         });
}

void LoadPart(FileSystem files, const FoundSnapshot& source, ShardId shard, bool adopts,
              TableSet& tables) {
  const RowRange partitions = PartitionsOf(shard);
  std::map<TableId, Intake> intakes;
  for (const SavedTable& saved : source.contents->tables) {
    Intake& intake = intakes[IdOf(saved.spec)];
    intake = source.contents->IntakeFor(saved, tables.Find(IdOf(saved.spec)).clock());
    intake.first_partition = partitions.first;
    intake.end_partition = partitions.first + partitions.count;
  }
  if (adopts) AdoptColdFiles(*source.contents, tables);
  ChunkReader reader(files, source.path, *source.contents, /*with_cold_rows=*/!adopts);
  while (const std::optional<TableChunk> chunk = reader.Next()) {
    ThrowIfInterrupted();
    tables.Load(*chunk, intakes[chunk->table]);
  }
}

}  // namespace

void DeclareSaved(const SavedTable& saved, ShardId shard, TableSet& tables) {
  Table& table = tables.Declare(saved.spec, BlockOf(saved.spec, shard));
  table.set_clock({std::max(table.step(), saved.clock.steps),
                   std::max(table.clock().pushes, saved.clock.pushes)});
  if (saved.rate) table.set_rate(*saved.rate);
}

void CheckRowCounts(const Contents& contents, const TableSet& tables) {
  for (const SavedTable& saved : contents.tables) {
    if (const uint64_t rows = tables.Find(IdOf(saved.spec)).rows(); rows != saved.rows) {
      Fail("table {} has {} rows, not {}", Quote(saved.spec.name), rows, saved.rows);
    }
  }
}

void LoadParts(FileSystem files, std::span<const FoundSnapshot> parts, ShardId shard,
               TableSet& tables) {
  for (const FoundSnapshot& part : parts) {
    for (const SavedTable& saved : part.contents->tables) DeclareSaved(saved, shard, tables);
  }
  // Only then are a part's cold files the shard's as they are, stamps and all.
  const bool adopts = tables.tier() != nullptr && parts.size() == 1 &&
                      parts[0].contents->shard.count == shard.count;
  for (const FoundSnapshot& part : parts) {
    if (HasRowsFor(*part.contents, shard)) LoadPart(files, part, shard, adopts, tables);
  }
  while (!tables.FinishRestore()) ThrowIfInterrupted();
}

}  // namespace rowhouse
