#include "ps/snapshot/layers.h"

#include <span>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/disk/damage.h"

namespace rowhouse {
namespace {

// It ends an entry's key, so that the value is the records as they are.
struct ChunkHeader {
  uint64_t table;
  uint32_t partition_keys;
  uint16_t journal;
  uint16_t erased;
};
static_assert(sizeof(ChunkHeader) == 16);

std::string KeyPrefix(size_t layer, uint64_t chunk) {
  return fmt::format("chunk/{:04}/{:010}/", layer, chunk);
}

}  // namespace

void LayerWriter::Add(const TableChunk& chunk) {
  const ChunkHeader header{chunk.table, chunk.chunk.partition_keys, chunk.journal,
                           chunk.chunk.erased};
  const std::string key = KeyPrefix(layer_, chunks_++).append(AsBytes(std::span(&header, 1)));
  hasher_.Add(key);
  hasher_.Add(chunk.chunk.records);
  file_.Put(key, chunk.chunk.records);
}

SavedLayer LayerWriter::Finish() { return {file_.Finish(), chunks_, hasher_.Value()}; }

std::optional<TableChunk> ChunkReader::Next() {
  for (; cold_rows_ < contents_.cold.size(); ++cold_rows_, cold_.reset()) {
    const SavedColdRows& rows = contents_.cold[cold_rows_];
    if (!cold_) cold_.emplace(contents_, rows);
    if (std::optional<Chunk> chunk = cold_->Next()) {
      return TableChunk{IdOf(contents_.tables[rows.table].spec), static_cast<uint8_t>(rows.journal),
                        std::move(*chunk)};
    }
  }
  for (; layer_ < contents_.layers.size(); ++layer_) {
    if (!file_) file_.emplace(files_, snapshot_ / LayerFile(layer_));
    if (const auto entry = file_->Next()) {
      const std::string prefix = KeyPrefix(layer_, chunks_++);
      if (entry->key.size() != prefix.size() + sizeof(ChunkHeader)) FailAsForeign();
      hasher_.Add(entry->key);
      hasher_.Add(entry->value);
      const auto header = FromBytes<ChunkHeader>(&entry->key[prefix.size()]);
      return TableChunk{header.table,
                        static_cast<uint8_t>(header.journal),
                        {header.erased != 0, header.partition_keys, std::string(entry->value)}};
    }
    const SavedLayer& layer = contents_.layers[layer_];
    if (chunks_ != layer.chunks || hasher_.Value() != layer.checksum) FailAsForeign();
    file_.reset();
    chunks_ = 0;
    hasher_ = Hasher();
  }
  return std::nullopt;
}

void ChunkReader::FailAsForeign() const {
  Fail<DamageError>("{} is damaged: it is not the file that was saved",
                    (snapshot_ / LayerFile(layer_)).native());
}

}  // namespace rowhouse
