#include "ps/snapshot/restorer.h"

#include "ps/snapshot/parts.h"

namespace rowhouse {

Restorer::Restorer(FileSystem files, Path snapshot, DiskQueue& disk, TableSet& tables)
    : disk_(disk), tables_(tables) {
  disk_.Post([this, files, snapshot = std::move(snapshot)] {
    contents_ = ReadContents(files, snapshot);
    reader_.emplace(files, snapshot, contents_, /*with_cold_rows=*/tables_.tier() == nullptr);
    ReadBatch();
  });
}

bool Restorer::Work() {
  if (!loading_.empty()) {
    tables_.Load(loading_.front(), {.has_one_stamp = format_ == 1});
    loading_.pop_front();
    return true;
  }
  if (!disk_.idle()) return false;
  TakeBatch();
  return true;
}

void Restorer::TakeBatch() {
  if (const auto failure = disk_.TakeFailure()) std::rethrow_exception(failure);
  if (!std::exchange(declared_, true)) {
    format_ = contents_.format;
    for (const SavedTable& saved : contents_.tables) {
      DeclareSaved(saved, contents_.shard, tables_);
    }
    if (tables_.tier() != nullptr)
      return disk_.Post([this] { AdoptColdFiles(contents_, tables_); });
  }
  loading_.swap(read_);
  if (!loading_.empty()) return disk_.Post([this] { ReadBatch(); });
  if (!tables_.FinishRestore()) return;
  CheckRowCounts(contents_, tables_);
  done_ = true;
}

void Restorer::ReadBatch() {
  constexpr size_t kBatchChunks = 8;
  while (read_.size() < kBatchChunks) {
    std::optional<TableChunk> chunk = reader_->Next();
    if (!chunk) return;
    read_.push_back(std::move(*chunk));
  }
}

}  // namespace rowhouse
