#include "ps/snapshot/cold_files.h"

#include <array>
#include <memory>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

std::vector<FileSlice> OpenColdFiles(const SavedColdRows& saved) {
  std::vector<FileSlice> slices;
  slices.reserve(saved.files.size());
  for (const ColdFile& file : saved.files)
    slices.push_back(
        {std::make_shared<PageFile>(file.path, PageLayout(saved.record_bytes), file.facts),
         file.first, file.end});
  return slices;
}

uint64_t MostKeysOf(const Contents& contents, const SavedColdRows& saved) {
  if (saved.journal == 0) return contents.tables[saved.table].rows;
  uint64_t keys = 0;
  for (const ColdFile& file : saved.files) keys += file.facts.entries - file.facts.erasures;
  return keys;
}

}  // namespace

std::vector<SavedColdRows> LinkColdFiles(FileSystem files, std::span<const FrozenRows> frozen,
                                         const Path& snapshot) {
  std::vector<SavedColdRows> all;
  for (const auto& [table, journal, version] : frozen) {
    SavedColdRows saved{table, journal};
    for (uint64_t run = 0; run < version.get()->runs().size(); ++run) {
      for (const auto& [file, first, end] : version.get()->runs()[run]) {
        saved.record_bytes = file->layout().record_bytes();
        saved.files.push_back(
            {snapshot / ColdFileName(file->facts().id), file->facts(), run, first, end});
        files.Link(file->path(), saved.files.back().path);
      }
    }
    if (!saved.files.empty()) all.push_back(std::move(saved));
  }
  return all;
}

void AdoptColdFiles(const Contents& contents, TableSet& tables) {
  for (const SavedColdRows& saved : contents.cold) {
    Table& table = tables.Find(IdOf(contents.tables[saved.table].spec));
    if (!table.has_tier()) Fail("cold rows do not fit {}", Quote(table.spec().name));
    dynamic_cast<CachedRows&>(*table.journals()[saved.journal]->cold()).Adopt(saved.files);
  }
}

ColdChunkReader::ColdChunkReader(const Contents& contents, const SavedColdRows& saved)
    : record_bytes_(saved.record_bytes),
      partition_keys_(MostKeysOf(contents, saved) * contents.shard.count / kPartitions),
      at_(OpenColdFiles(saved), 0, PositionAt(kPartitions), 256 << 10) {}

std::optional<Chunk> ColdChunkReader::Next() {
  constexpr size_t kColdChunkBytes = 1 << 20;
  Chunk chunk{.partition_keys = partition_keys_};
  for (; !at_.done() && chunk.records.size() < kColdChunkBytes; at_.Next()) {
    if (at_.record() == nullptr) continue;
    chunk.records += AsBytes(std::array{at_.key()});
    chunk.records.append(reinterpret_cast<const char*>(at_.record()), record_bytes_);
  }
  return chunk.records.empty() ? std::nullopt : std::optional(std::move(chunk));
}

}  // namespace rowhouse
