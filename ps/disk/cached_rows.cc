#include "ps/disk/cached_rows.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"
#include "ps/disk/disk_tier.h"
#include "ps/table/prefetch.h"

namespace rowhouse {
namespace {

// A segmented CLOCK. A row is on probation until it is reused, and protected rows age only while
// they take too much of the cache. So any number of rows that are used once drive out none of
// those.
bool Survives(uint8_t& marks, bool ages_protected) {
  const bool reused = (marks & kReused) != 0;
  if ((marks & kProtected) != 0) {
    if (ages_protected) marks &= reused ? ~kReused : ~kProtected;
    return true;
  }
  const bool fresh = (marks & kFresh) != 0;
  marks = (marks & ~(kFresh | kReused)) | (reused ? kProtected : 0);
  return reused || fresh;
}

template <typename Read>
void ReadFrom(ColdStore& store, const std::string& table, const Read& read) {
  const std::optional<std::string> damage = DamageMetBy([&] { RefusingAtAddressLimit(read); });
  if (!damage) return;
  store.NoteDamage(*damage);
  Fail<DamageError>("table {}: {}; restart from the last snapshot, or restore a checkpoint",
                    Quote(table), *damage);
}

void WriteAll(ColdStore& store, const std::deque<std::shared_ptr<WriteBuffer>>& buffers) {
  for (const std::shared_ptr<WriteBuffer>& buffer : buffers) {
    if (!buffer->written) store.Write(*buffer);
    buffer->written = true;
  }
}

// Of entries with one rank, that of `newer` stays.
std::vector<WriteBuffer::Entry> Overlay(std::span<const WriteBuffer::Entry> newer,
                                        std::span<const WriteBuffer::Entry> older) {
  std::vector<WriteBuffer::Entry> all;
  all.reserve(newer.size() + older.size());
  std::ranges::set_union(newer, older, std::back_inserter(all), {}, &WriteBuffer::Entry::rank,
                         &WriteBuffer::Entry::rank);
  return all;
}

}  // namespace

void BatchRead::Run(PageReader& reader) {
  try {
    pages = version->Get(keys, reader, records.data(), found.data());
  } catch (...) {
    failure = std::current_exception();
  }
  version = nullptr;
  ended = true;
  ended.notify_all();
}

CachedRows::CachedRows(DiskTier& tier, KeyedRows& hot, std::string table)
    : tier_(tier),
      hot_(hot),
      table_(std::move(table)),
      record_cells_(hot.row_bytes() / sizeof(float) + hot.stamp_count()),
      store_(std::make_shared<ColdStore>(tier.commons(), record_cells_ * sizeof(float))),
      open_(std::make_shared<WriteBuffer>(record_cells_)) {
  absent_.Reset(0);
}

CachedRows::~CachedRows() {
  store_->Abandon();
  tier_.Detach(*this);
}

TierCounts CachedRows::counts() const {
  TierCounts counts = counts_;
  counts.disk_bytes = store_->version()->bytes();
  return counts;
}

void CachedRows::Count(uint32_t partition, int64_t change) {
  sizes_[partition] += change;
  size_ += change;
}

std::optional<const float*> CachedRows::FindBuffered(Key key) const {
  std::optional<const float*> record = open_->Find(key);
  for (auto buffer = sealed_.rbegin(); !record && buffer != sealed_.rend(); ++buffer)
    record = (*buffer)->Find(key);
  return record;
}

void CachedRows::Admit(Key key, const float* record) {
  const RowId row = hot_.Add(key);
  hot_.SetCells(row, record);
  hot_.marks(row) = kStored | kFresh;
  Count(PartitionOf(key), -1);
}

// Returns the look-ups that are left for the store, or null if there are none.
std::shared_ptr<BatchRead> CachedRows::LoadFromBuffers(std::span<const Key> keys) {
  if (size_ == 0) return nullptr;
  auto batch = std::make_shared<BatchRead>();
  std::vector<Key>& sought = batch->keys;
  for (size_t i = 0; i < keys.size(); ++i) {
    constexpr size_t kKeysAhead = 8;
    const Key ahead = keys[std::min(i + kKeysAhead, keys.size() - 1)];
    open_->Prefetch(ahead);
    if (!sealed_.empty()) sealed_.back()->Prefetch(ahead);
    const std::optional<const float*> record = FindBuffered(keys[i]);
    if (!record) sought.push_back(keys[i]);
    if (record.value_or(nullptr) == nullptr || hot_.Find(keys[i]) != kNoRow) continue;
    Admit(keys[i], *record);
    ++counts_.misses;
  }
  batch->version = store_->version();
  batch->version->KeepLikely(sought);
  std::erase_if(sought, [this](Key key) { return absent_.Find(key) || hot_.Find(key) != kNoRow; });
  if (sought.empty()) return nullptr;
  std::ranges::sort(sought);
  sought.erase(std::ranges::unique(sought).begin(), sought.end());
  batch->records.resize(sought.size() * record_cells_);
  batch->found.resize(sought.size());
  return batch;
}

void CachedRows::Install(const BatchRead& batch) {
  constexpr size_t kMostAbsent = 1 << 16;
  counts_.reads += batch.pages;
  if (absent_.size() > kMostAbsent) absent_.Reset(0);
  absent_.Reserve(std::ranges::count(batch.found, 0));
  for (size_t i = 0; i < batch.keys.size(); ++i) {
    const Key key = batch.keys[i];
    if (batch.found[i] == 0) {
      absent_.Add(key);
    } else if (hot_.Find(key) == kNoRow && !FindBuffered(key)) {
      Admit(key, &batch.records[i * record_cells_]);
      ++counts_.misses;
    }
  }
}

void CachedRows::Load(std::span<const Key> keys) {
  ReadFrom(*store_, table_, [&] {
    const std::shared_ptr<BatchRead> batch = LoadFromBuffers(keys);
    if (batch == nullptr) return;
    batch->Run(tier_.reader());
    if (batch->failure) std::rethrow_exception(batch->failure);
    Install(*batch);
  });
}

void CachedRows::Prefetch(std::span<const Key> keys) {
  RefusingAtAddressLimit([&] {
    if (const std::shared_ptr<BatchRead> batch = LoadFromBuffers(keys))
      tier_.StartRead(batch, *this);
  });
}

void CachedRows::List(uint32_t partition, RankRange ranks, size_t most, ColdRecords& listed) {
  ColdRecords stored;
  stored.record_cells = record_cells_;
  std::vector<WriteBuffer::Entry> entries;
  if (sizes_[partition] > 0 || to_survey_) {
    ReadFrom(*store_, table_, [&] { store_->version()->List(partition, ranks, most, stored); });
    if (stored.rest) ranks.last = *stored.rest - 1;
    for (size_t i = 0; i < stored.keys.size(); ++i)
      entries.push_back({KeyIndex::RankOf(stored.keys[i]), stored.record(i)});
    for (const std::shared_ptr<WriteBuffer>& buffer : sealed_)
      entries = Overlay(buffer->Sorted(partition, ranks), entries);
    entries = Overlay(open_->Sorted(partition, ranks), entries);
  }
  listed.rest = stored.rest;
  if (entries.size() > 2 * most) {
    listed.rest = entries[2 * most].rank;
    entries.resize(2 * most);
  }
  listed.keys.clear();
  listed.record_cells = record_cells_;
  listed.cells.resize(entries.size() * record_cells_);
  for (const auto& [rank, record] : entries) {
    const Key key = KeyIndex::KeyOfRank(rank);
    if (record == nullptr || hot_.Find(key) != kNoRow) continue;
    std::copy_n(record, record_cells_, &listed.cells[listed.keys.size() * record_cells_]);
    listed.keys.push_back(key);
  }
}

void CachedRows::Erase(Key key) {
  open_->Erase(key);
  Count(PartitionOf(key), -1);
}

void CachedRows::Sweep(uint32_t partition, bool ages_protected, bool may_write) {
  std::vector<std::pair<Key, RowId>> rows;
  rows.reserve(hot_.partition(partition).size());
  hot_.partition(partition).ForEach([&](Key key, RowId row) { rows.emplace_back(key, row); });
  const RowPrefetcher marks_ahead(rows.size(), 1,
                                  [&](size_t i) { return &hot_.marks(rows[i].second); });
  uint32_t protected_now = 0;
  size_t victims = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    marks_ahead.Reached(i);
    uint8_t& marks = hot_.marks(rows[i].second);
    if (!Survives(marks, ages_protected) && (may_write || (marks & kDirty) == 0))
      rows[victims++] = rows[i];
    protected_now += (marks & kProtected) != 0 ? 1 : 0;
  }
  protected_rows_ += protected_now;
  protected_rows_ -= std::exchange(protected_in_[partition], protected_now);

  const RowPrefetcher rows_ahead(victims, hot_.row_bytes(),
                                 [&](size_t i) { return hot_[rows[i].second]; });
  for (size_t i = 0; i < victims; ++i) {
    rows_ahead.Reached(i);
    const auto [key, row] = rows[i];
    if ((hot_.marks(row) & kDirty) != 0) hot_.CopyCells(row, open_->Put(key));
    hot_.Evict(key);
    Count(partition, 1);
  }
}

void CachedRows::Seal() {
  if (open_->size() > 0)
    sealed_.push_back(std::exchange(open_, std::make_shared<WriteBuffer>(record_cells_)));
}

void CachedRows::WriteBack() {
  tier_.StartWrite([store = store_, buffers = sealed_] { WriteAll(*store, buffers); }, store_);
}

void CachedRows::DropWrittenBuffers() {
  for (; !sealed_.empty() && sealed_.front()->written; sealed_.pop_front()) {
    counts_.writes += sealed_.front()->size();
    absent_.Reset(0);
  }
}

void CachedRows::Purge(Key key) {
  // Beyond this, nearly every file would have to be rewritten anyway.
  constexpr size_t kMostListed = 1 << 12;
  if (sealed_.empty() && store_->version()->runs().empty()) return;
  if (!std::exchange(last_purges_are_open_, true))
    purges_.emplace_back(std::make_shared<Purges>())->keys.Reset(kMostListed);
  Purges& purges = *purges_.back();
  purges.too_many |= purges.keys.size() == kMostListed;
  if (!purges.too_many) purges.keys.Add(key);
}

CachedRows::Frozen CachedRows::Freeze() {
  Seal();
  std::erase_if(purges_, [](const std::shared_ptr<Purges>& purges) { return purges->done.load(); });
  last_purges_are_open_ = false;
  const auto promise = std::make_shared<std::promise<std::shared_ptr<const Version>>>();
  Frozen frozen = promise->get_future();
  const auto freeze = [promise, store = store_, buffers = sealed_, all_purges = purges_] {
    try {
      WriteAll(*store, buffers);
      for (const std::shared_ptr<Purges>& purges : all_purges) {
        if (!purges->done) store->Purge(purges->too_many ? nullptr : &purges->keys);
        purges->done = true;
      }
      store->CheckWhole();
      promise->set_value(store->version());
    } catch (...) {
      promise->set_exception(std::current_exception());
      throw;
    }
  };
  tier_.StartWrite(freeze, store_);
  return frozen;
}

void CachedRows::Adopt(std::span<const ColdFile> files) {
  to_survey_ = 0;
  store_->Adopt(files);
}

float* CachedRows::Overwrite(Key key) {
  to_survey_ = 0;
  return open_->Put(key);
}

bool CachedRows::FinishRestore() {
  if (!to_survey_) return true;
  Survey(*to_survey_);
  if (++*to_survey_ == kPartitions) to_survey_.reset();
  return !to_survey_;
}

// Counts the partition's records. While the cache has room, they also go there.
void CachedRows::Survey(uint32_t partition) {
  const size_t at_a_time = (4 << 20) / hot_.cost() + 1;
  const size_t room = tier_.RoomForRestore() / hot_.cost();
  size_t count = 0;
  ColdRecords listed;
  for (listed.rest = 0; listed.rest; count += listed.keys.size())
    List(partition, {*listed.rest}, std::max(room, at_a_time), listed);
  Count(partition, static_cast<int64_t>(count));
  if (count != listed.keys.size() || count > room) return;
  hot_.Reserve(partition, count);
  for (size_t i = 0; i < count; ++i) Admit(listed.keys[i], listed.record(i));
}

}  // namespace rowhouse
