// How a sparse table tells of its changes, and makes those of another.
#include <algorithm>
#include <utility>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/table/prefetch.h"
#include "ps/table/sparse_table.h"

namespace rowhouse {
namespace {

// Keys with kNoRow are passed over.
void TellOfRecords(const RecordsTag& tag, const KeyedRows& holder, std::span<const Key> keys,
                   std::span<const RowId> rows, ChangeSink& to) {
  const size_t bytes = holder.record_bytes();
  const size_t most = ChangeSink::kPieceBytes / bytes + 1;
  for (size_t first = 0; first < keys.size(); first += most) {
    const size_t count = std::min(most, keys.size() - first);
    const size_t present = count - std::ranges::count(rows.subspan(first, count), kNoRow);
    if (present == 0) continue;
    char* record = to.Records(tag, present * bytes);
    for (size_t i = first; i < first + count; ++i) {
      if (rows[i] != kNoRow)
        holder.WriteRecord(keys[i], rows[i], std::exchange(record, record + bytes));
    }
  }
}

void OverwriteRecords(KeyedRows& holder, std::span<const Key> keys, const char* records) {
  std::vector<RowId> rows(keys.size());
  holder.Find(keys, rows.data());
  holder.journal().WillChange(keys, rows.data());
  if (holder.cold() != nullptr) holder.NoteUse(rows, kPushed);
  const RowPrefetcher prefetcher(keys.size(), holder.row_bytes(), [&](size_t i) {
    return rows[i] != kNoRow ? holder[rows[i]] : nullptr;
  });
  for (size_t i = 0; i < keys.size(); ++i) {
    prefetcher.Reached(i);
    RowId row = rows[i] != kNoRow ? rows[i] : holder.Find(keys[i]);
    if (row == kNoRow) row = holder.Add(keys[i]);
    holder.SetCells(row, records + i * holder.record_bytes() + sizeof(Key));
  }
}

}  // namespace

void SparseTable::set_sink(ChangeSink* sink) {
  Table::set_sink(sink);
  erased_ = {};
  rows_.ListErasuresIn(sink != nullptr ? &erased_.front() : nullptr);
  admission_counts_.ListErasuresIn(sink != nullptr ? &erased_.back() : nullptr);
}

void SparseTable::TellOfKeys(const RecordsTag& tag, std::span<const Key> keys, ChangeSink& to) {
  for (std::string_view left = AsBytes(keys); !left.empty();) {
    const std::string_view piece = left.substr(0, ChangeSink::kPieceBytes);
    std::ranges::copy(piece, to.Records(tag, piece.size()));
    left.remove_prefix(piece.size());
  }
}

void SparseTable::TellOfErasures() {
  if (sink() == nullptr) return;
  for (uint8_t journal = 0; std::vector<Key> & erased : erased_) {
    TellOfKeys({.table = id(), .journal = journal++, .erased = true}, erased, *sink());
    erased.clear();
  }
}

void SparseTable::TellOfPush(std::span<const Key> keys) {
  TellOfErasures();
  const bool all_had_rows = std::ranges::find(found_, kNoRow) == found_.end();
  if (!all_had_rows) rows_.Find(keys, found_.data());
  TellOfRecords({id(), 0}, rows_, keys, found_, *sink());
  if (all_had_rows || admission_counts_.size() == 0) return;
  std::vector<RowId> counts(keys.size());
  admission_counts_.Find(keys, counts.data());
  TellOfRecords({id(), 1}, admission_counts_, keys, counts, *sink());
}

void SparseTable::Replay(const RecordsTag& tag, std::string_view records) {
  KeyedRows& holder = tag.journal == 0 ? rows_ : admission_counts_;
  const size_t bytes = tag.erased ? sizeof(Key) : holder.record_bytes();
  if (records.size() % bytes != 0) Fail("a change does not fit table {}", Quote(spec().name));
  std::vector<Key> keys(records.size() / bytes);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = FromBytes<Key>(&records[i * bytes]);
  if (tier_ != nullptr) tier_->AwaitRoom();
  if (tag.purges) return Erase(keys);
  if (tier_ != nullptr) holder.cold()->Load(keys);
  if (tag.erased) {
    for (const Key key : keys) {
      if (holder.Find(key) != kNoRow) holder.Erase(key);
    }
    return TellOfErasures();
  }
  try {
    OverwriteRecords(holder, keys, records.data());
  } catch (const AddressSpaceFull&) {
    FailForAddressSpace(spec());
  }
  Recount();
  if (sink() != nullptr) std::ranges::copy(records, sink()->Records(tag, records.size()));
}

}  // namespace rowhouse
