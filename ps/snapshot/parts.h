// Filling one shard's tables from the parts that any number of servers have saved.

#ifndef PS_SNAPSHOT_PARTS_H_
#define PS_SNAPSHOT_PARTS_H_

#include <span>

#include "ps/snapshot/folder.h"
#include "ps/snapshot/layers.h"

namespace rowhouse {

// A table takes the highest of its steps in the parts that it is declared from.
void DeclareSaved(const SavedTable& saved, ShardId shard, TableSet& tables);

// Throws Error unless each table has as many rows as were saved.
void CheckRowCounts(const Contents& contents, const TableSet& tables);

// Fills empty tables with what falls to that shard. Each row keeps its age.
void LoadParts(FileSystem files, std::span<const FoundSnapshot> parts, ShardId shard,
               TableSet& tables);

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_PARTS_H_
