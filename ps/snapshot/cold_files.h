// The part of a snapshot that a tier held, whose files the snapshot shares.
#ifndef PS_SNAPSHOT_COLD_FILES_H_
#define PS_SNAPSHOT_COLD_FILES_H_

#include <optional>
#include <span>
#include <vector>

#include "ps/disk/cached_rows.h"
#include "ps/snapshot/contents.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// A journal's cold records as they were when a save began.
struct FrozenRows {
  uint64_t table = 0;
  uint64_t journal = 0;
  CachedRows::Frozen version;
};

// Waits for them, links their files into the snapshot's folder, and returns what its label must
// say.
std::vector<SavedColdRows> LinkColdFiles(FileSystem files, std::span<const FrozenRows> frozen,
                                         const Path& snapshot);

// Makes them those of the tables, which have a tier, are declared and empty, and are of the same
// server as the snapshot. Throws DamageError at damage.
void AdoptColdFiles(const Contents& contents, TableSet& tables);

// Their records, as chunks. It changes nothing. Throws DamageError at damage.
class ColdChunkReader {
 public:
  ColdChunkReader(const Contents& contents, const SavedColdRows& saved);

  std::optional<Chunk> Next();

 private:
  const size_t record_bytes_;
  const uint32_t partition_keys_;
  Merger at_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_COLD_FILES_H_
