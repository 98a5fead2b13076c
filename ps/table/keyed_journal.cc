#include "ps/table/keyed_journal.h"

#include <algorithm>
#include <cstring>

#include "ps/base/bytes.h"
#include "ps/table/keyed_rows.h"
#include "ps/table/prefetch.h"

namespace rowhouse {

void KeyedJournal::WillChange(std::span<const Key> keys, const RowId* rows) {
  if (!watching()) return;
  changing_.clear();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (rows[i] == kNoRow) continue;
    SetDirty(rows[i], true);
    if (IsPending(rows[i])) changing_.push_back({keys[i], rows[i]});
  }
  CopyPending(changing_);
}

void KeyedJournal::Added(RowId row) {
  if (!watching()) return;
  // A whole copy starts with every slot pending, the free ones too.
  TakePending(row);
  SetDirty(row, true);
}

void KeyedJournal::Erased(Key key, RowId row) {
  // The list is copied in one go, and takes memory until then.
  constexpr uint64_t kFewErased = 1 << 12;
  constexpr uint64_t kMostErased = 1 << 20;
  if (!watching()) return;
  WillChange(key, row);
  SetDirty(row, false);
  if (!knows_changes()) return;
  if (erased_.size() < std::clamp(rows_.size() / 2, kFewErased, kMostErased)) {
    erased_.push_back(key);
  } else {
    ForgetChanges();
  }
}

ColdRows* KeyedJournal::cold() const { return rows_.cold(); }

size_t KeyedJournal::slots() const { return rows_.slots(); }

uint32_t KeyedJournal::Rewind(bool whole) {
  if (!whole) SendErased();
  erased_.clear();
  listed_.clear();
  next_partition_ = rows_.size() > 0 ? 0 : kPartitions;
  uint32_t used = 0;
  for (uint32_t i = next_partition_; i < kPartitions; ++i) used += rows_.partition(i).size() > 0;
  return rows_.size() / std::max(used, 1U);
}

// Before any record, because a key may have been erased and then added again.
void KeyedJournal::SendErased() const {
  for (std::string_view keys = AsBytes(erased_); !keys.empty();) {
    const size_t bytes = std::min(kChunkBytes, keys.size());
    Send({.erased = true, .records = std::string(Cut(keys, bytes), bytes)});
  }
}

bool KeyedJournal::Walk() {
  constexpr size_t kKeysInASlice = 1 << 17;
  const size_t most = std::max<size_t>(1, kChunkBytes / rows_.record_bytes());
  for (size_t seen = 0;
       seen < kKeysInASlice && listed_.size() < most && next_partition_ < kPartitions;) {
    const KeyIndex& index = rows_.partition(next_partition_++);
    seen += index.size();
    index.ForEach([this](Key key, RowId row) {
      if (IsPending(row)) listed_.push_back({key, row});
    });
  }
  const size_t count = std::min(most, listed_.size());
  CopyPending(std::span(listed_).last(count));
  listed_.resize(listed_.size() - count);
  return listed_.empty() && next_partition_ == kPartitions;
}

void KeyedJournal::CopyPending(std::span<const Entry> entries) {
  if (entries.empty()) return;
  const size_t row_bytes = rows_.row_bytes();
  // A cache may have shrunk since the entries were listed.
  const RowPrefetcher prefetcher(entries.size(), row_bytes, [&](size_t i) {
    return entries[i].row < rows_.slots() ? rows_[entries[i].row] : nullptr;
  });
  for (size_t i = 0; i < entries.size(); ++i) {
    prefetcher.Reached(i);
    const auto [key, row] = entries[i];
    if (!TakePending(row) || (rows_.cold() != nullptr && (rows_.marks(row) & kDirty) == 0))
      continue;
    rows_.WriteRecord(key, row, Append(rows_.record_bytes()));
  }
}

std::pair<float*, char*> KeyedJournal::RoomFor(Key key, const Chunk& chunk) {
  if (ColdRows* cold = rows_.cold()) {
    float* record = cold->Overwrite(key);
    return {record, reinterpret_cast<char*>(record) + rows_.row_bytes()};
  }
  // Keys come in the order of an index, in which they would pile up at one end of a smaller one.
  rows_.Reserve(PartitionOf(key), chunk.partition_keys);
  RowId row = rows_.Find(key);
  if (row == kNoRow) row = rows_.Add(key);
  return {rows_[row],
          rows_.stamp_count() > 0 ? reinterpret_cast<char*>(rows_.stamps(row).data()) : nullptr};
}

void KeyedJournal::Load(const Chunk& chunk, const Intake& intake) {
  const size_t row_bytes = rows_.row_bytes();
  const size_t stamps = rows_.stamp_count();
  const size_t saved_stamps = intake.has_one_stamp ? std::min<size_t>(stamps, 1) : stamps;
  const size_t record_bytes = sizeof(Key) + row_bytes + saved_stamps * sizeof(uint32_t);
  for (std::string_view records = chunk.records; !records.empty();) {
    const char* record = Cut(records, chunk.erased ? sizeof(Key) : record_bytes);
    const auto key = FromBytes<Key>(record);
    const uint32_t partition = PartitionOf(key);
    if (partition < intake.first_partition || partition >= intake.end_partition) continue;
    if (chunk.erased) {
      if (rows_.cold() != nullptr) rows_.cold()->EraseCopy(key);
      if (rows_.Find(key) != kNoRow) rows_.Erase(key);
      continue;
    }
    const auto [floats, stamp_room] = RoomFor(key, chunk);
    std::memcpy(floats, record + sizeof key, row_bytes);
    for (size_t i = 0; i < stamps; ++i) {
      const char* saved = record + sizeof key + row_bytes + i % saved_stamps * sizeof(uint32_t);
      const uint32_t stamp = FromBytes<uint32_t>(saved) + intake.stamps_ahead[i];
      std::memcpy(stamp_room + i * sizeof stamp, &stamp, sizeof stamp);
    }
  }
}

}  // namespace rowhouse
