// The files that hold a snapshot's chunks.
#ifndef PS_SNAPSHOT_LAYERS_H_
#define PS_SNAPSHOT_LAYERS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/base/hash.h"
#include "ps/snapshot/cold_files.h"
#include "ps/snapshot/contents.h"
#include "ps/table/journal.h"
#include "ps/table/table_set.h"

namespace rowhouse {

class LayerWriter {
 public:
  LayerWriter(FileSystem files, const Path& folder, size_t layer)
      : file_(files, folder / LayerFile(layer)), layer_(layer) {}

  void Add(const TableChunk& chunk);
  // After one chunk or more. Syncs the file.
  SavedLayer Finish();

 private:
  SstWriter file_;
  size_t layer_;
  uint64_t chunks_ = 0;
  Hasher hasher_;
};

// The chunks of a snapshot, in order: those of its cold files, unless they are left out, and then
// those of its layers.
class ChunkReader {
 public:
  // The contents must outlive it.
  ChunkReader(FileSystem files, Path snapshot, const Contents& contents, bool with_cold_rows = true)
      : files_(files),
        snapshot_(std::move(snapshot)),
        contents_(contents),
        cold_rows_(with_cold_rows ? 0 : contents.cold.size()) {}

  // Throws DamageError at damage. Only reaching the end shows that the chunks were the right ones.
  std::optional<TableChunk> Next();

 private:
  [[noreturn]] void FailAsForeign() const;

  FileSystem files_;
  Path snapshot_;
  const Contents& contents_;

  size_t cold_rows_;
  std::optional<ColdChunkReader> cold_;
  size_t layer_ = 0;
  std::optional<SstReader> file_;
  uint64_t chunks_ = 0;
  Hasher hasher_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_LAYERS_H_
