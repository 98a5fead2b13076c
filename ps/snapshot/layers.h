// The files that hold a snapshot's chunks.
#ifndef PS_SNAPSHOT_LAYERS_H_
#define PS_SNAPSHOT_LAYERS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/base/hash.h"
#include "ps/snapshot/contents.h"
#include "ps/table/journal.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// A chunk, and whose it is.
struct TableChunk {
  TableId table = 0;
  // A place in Table::journals.
  uint8_t journal = 0;
  Chunk chunk{};
};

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

// The chunks of all of a snapshot's layers, in order.
class ChunkReader {
 public:
  ChunkReader(FileSystem files, Path snapshot, std::vector<SavedLayer> layers)
      : files_(files), snapshot_(std::move(snapshot)), layers_(std::move(layers)) {}

  // Throws DamageError at damage. Only reaching the end shows that the chunks were the right ones.
  std::optional<TableChunk> Next();

 private:
  [[noreturn]] void FailAsForeign() const;

  FileSystem files_;
  Path snapshot_;
  std::vector<SavedLayer> layers_;

  size_t layer_ = 0;
  std::optional<SstReader> file_;
  uint64_t chunks_ = 0;
  Hasher hasher_;
};

// Puts the records in their table. Throws Error if they do not fit it, or the memory limit.
void LoadChunk(const TableChunk& chunk, const Intake& intake, TableSet& tables);

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_LAYERS_H_
