// How a sparse table gets the rows of a call into memory.
#include <algorithm>
#include <vector>

#include "ps/table/sparse_table.h"

namespace rowhouse {

// A prefetch, its pull and the push after it have the same keys, and look them up once.
RowId* SparseTable::Recall(std::span<const Key> keys) const {
  if (RowId* known = recent_.Recall(keys, rows_.removals())) return known;
  RowId* found = recent_.Remember(keys, rows_.removals());
  FindShared(keys, found);
  return found;
}

std::span<const Key> SparseTable::Missing(std::span<const Key> keys, const RowId* found) const {
  missing_.clear();
  // Counting is vectorised, and mostly finds none.
  if (std::count(found, found + keys.size(), kNoRow) == 0) return missing_;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (found[i] == kNoRow) missing_.push_back(keys[i]);
  }
  return missing_;
}

void SparseTable::Prefetch(std::span<const Key> keys, bool for_push) const {
  if (tier_ == nullptr || rows_.cold()->size() + admission_counts_.cold()->size() == 0) return;
  tier_->MakeRoomToRead(keys.size() * rows_.cost());
  if (Missing(keys, Recall(keys)).empty()) return;
  rows_.cold()->Prefetch(missing_);
  if (for_push) admission_counts_.cold()->Prefetch(missing_);
}

const RowId* SparseTable::Load(std::span<const Key> keys, bool for_push) const {
  const uint64_t bytes = keys.size() * rows_.cost();
  for_push ? tier_->MakeRoomToChange(bytes) : tier_->MakeRoomToRead(bytes);
  lookups_ += keys.size();
  RowId* found = Recall(keys);
  if (!Missing(keys, found).empty()) {
    rows_.cold()->Load(missing_);
    std::vector<RowId> loaded(missing_.size());
    rows_.Find(missing_, loaded.data());
    for (size_t i = 0, next = 0; i < keys.size(); ++i) {
      if (found[i] == kNoRow) found[i] = loaded[next++];
    }
    if (for_push) admission_counts_.cold()->Load(Missing(keys, found));
  }
  if (!for_push) rows_.NoteUse({found, keys.size()}, kPulled);
  return found;
}

std::optional<TierCounts> SparseTable::tier_counts() const {
  if (tier_ == nullptr) return std::nullopt;
  const TierCounts rows = rows_.cold()->counts();
  const TierCounts counts = admission_counts_.cold()->counts();
  return TierCounts{lookups_, rows.misses, rows.reads + counts.reads, rows.writes + counts.writes,
                    rows.disk_bytes + counts.disk_bytes};
}

}  // namespace rowhouse
