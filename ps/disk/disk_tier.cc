#include "ps/disk/disk_tier.h"

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// However small the cache, write buffers and indexes may take this much.
constexpr uint64_t kLeastBufferBytes = 512 << 10;
constexpr uint64_t kLeastIndexBudget = 4 << 20;

constexpr uint64_t kMostBufferBytes = 512 << 20;

// With its byte of CacheMarks.
uint64_t CachedRowBytes(const KeyedRows& rows) { return rows.cost() + 1; }

}  // namespace

std::unique_ptr<Tier> NewTier(const TierOptions& options) {
  if (!options.enabled()) return nullptr;
  return std::make_unique<DiskTier>(options, std::make_shared<TierFolder>(options.folder),
                                    /*fills_on_restore=*/true);
}

DiskTier::DiskTier(TierOptions options, std::shared_ptr<TierFolder> folder, bool fills_on_restore)
    : options_(std::move(options)),
      fills_on_restore_(fills_on_restore),
      buffer_bytes_(std::clamp(options_.cache_bytes / 16, kLeastBufferBytes, kMostBufferBytes)),
      commons_(std::make_shared<FileCommons>()) {
  commons_->folder = std::move(folder);
  commons_->index_budget = std::max(options_.cache_bytes / 2, kLeastIndexBudget);
}

std::unique_ptr<Tier> DiskTier::NewReplacement() const {
  return std::make_unique<DiskTier>(options_, commons_->folder, /*fills_on_restore=*/false);
}

std::unique_ptr<ColdRows> DiskTier::Attach(KeyedRows& rows, const std::string& table) {
  auto cached = std::make_unique<CachedRows>(*this, rows, table);
  tables_.push_back(cached.get());
  return cached;
}

void DiskTier::Detach(const CachedRows& rows) {
  std::erase(tables_, &rows);
  std::erase_if(prefetches_, [&](const Prefetch& prefetch) { return prefetch.rows == &rows; });
}

void DiskTier::StartRead(const std::shared_ptr<BatchRead>& batch, CachedRows& rows) {
  // The numbers go on rising when a restore replaces one tier by another.
  static std::atomic<uint64_t> started = 0;
  prefetcher_.Post([this, batch] {
    batch->Run(prefetch_reader_);
    if (options_.wake) options_.wake();
  });
  prefetches_.push_back({last_prefetch_ = ++started, batch, &rows});
}

bool DiskTier::HasEnded(uint64_t prefetch) {
  TakeResults();
  return prefetches_.empty() || prefetches_.front().number > prefetch;
}

void DiskTier::InstallFirst() {
  const Prefetch first = std::move(prefetches_.front());
  prefetches_.pop_front();
  first.batch->ended.wait(false);
  try {
    if (!first.batch->failure) first.rows->Install(*first.batch);
  } catch (const AddressSpaceFull&) {
    return;  // The request meets it again, and is refused.
  }
}

void DiskTier::TakeResults() {
  while (!prefetches_.empty() && prefetches_.front().batch->ended) InstallFirst();
  if (writes_seen_ == writes_ended_) return;
  writes_seen_ = writes_ended_;
  // Those batches may have read rows that the buffers have replaced since.
  while (!prefetches_.empty()) InstallFirst();
  for (CachedRows* table : tables_) table->DropWrittenBuffers();
  headroom_ = 0;
}

void DiskTier::StartWrite(std::function<void()> write, const std::shared_ptr<ColdStore>& store) {
  ++writes_started_;
  writer_.Post([this, store, write = std::move(write)]() mutable {
    // So that trying again takes no more than a tenth of the time.
    constexpr int kPauseAfterFailure = 10;
    const Time start = SystemClock().Now();
    try {
      std::exchange(write, nullptr)();
    } catch (const std::exception& error) {
      failure_ = error.what();
      retry_at_ = start + kPauseAfterFailure * (SystemClock().Now() - start);
    }
    ++writes_ended_;
    writes_ended_.notify_all();
    if (options_.wake) options_.wake();
    store->Compact();
  });
}

bool DiskTier::has_unwritten() const {
  return std::ranges::any_of(tables_, &CachedRows::has_unwritten);
}

void DiskTier::AwaitWrites() {
  for (TakeResults(); writes_seen_ != writes_started_; TakeResults())
    writes_ended_.wait(writes_seen_);
}

void DiskTier::FinishWrites() {
  AwaitWrites();
  if (has_unwritten() && SystemClock().Now() >= retry_at_) {
    for (CachedRows* table : tables_) {
      if (table->has_unwritten()) table->WriteBack();
    }
    AwaitWrites();
  }
  if (has_unwritten())
    Fail("no row can change; make room in $disk_dir, or restart if a file is damaged: {}",
         failure_);
}

DiskTier::Usage DiskTier::Measure() const {
  Usage usage;
  for (const CachedRows* table : tables_) {
    const uint64_t row_bytes = CachedRowBytes(table->hot());
    usage.rows += table->hot().size() * row_bytes;
    usage.protected_rows += table->protected_rows() * row_bytes;
    usage.spare += table->hot().spare() * row_bytes;
    usage.buffered += table->buffered_bytes();
  }
  return usage;
}

// The cache, less the indexes and write buffers. Until a row is evicted, it is the whole cache.
uint64_t DiskTier::RowLimit() const {
  if (std::ranges::none_of(tables_, [](const CachedRows* table) { return table->size() > 0; }))
    return cache_bytes();
  const uint64_t others = commons_->index_bytes + std::min(2 * buffer_bytes_, cache_bytes() / 8);
  return cache_bytes() - std::min(others, cache_bytes() / 4 * 3);
}

uint64_t DiskTier::RoomForRestore() const {
  const uint64_t limit = fills_on_restore_ ? RowLimit() / 4 * 3 : 0;
  return limit - std::min(limit, Measure().rows);
}

void DiskTier::WriteLargestBuffer() {
  CachedRows* largest = std::ranges::max(tables_, {}, &CachedRows::buffered_bytes);
  largest->Seal();
  largest->WriteBack();
}

// All tables are swept at one pace, so each has as much of the cache as its use earns.
void DiskTier::SweepOnce(const Usage& usage, uint64_t limit, bool may_write) {
  const bool ages_protected = usage.protected_rows > limit / 4 * 3;
  for (CachedRows* table : tables_) table->Sweep(next_partition_, ages_protected, may_write);
  next_partition_ = (next_partition_ + 1) % kPartitions;
}

void DiskTier::Evict(bool waits) {
  const uint64_t limit = RowLimit();
  Usage usage = Measure();
  for (uint32_t futile_sweeps = 0;; usage = Measure()) {
    if (usage.buffered >= buffer_bytes_) {
      if (waits) FinishWrites();
      if (!has_unwritten()) {
        WriteLargestBuffer();
        continue;
      }
    }
    // Readers cannot wait for the disk, so when the buffers are overfull they evict only clean
    // rows.
    const bool may_write = usage.buffered < buffer_bytes_ + buffer_bytes_ / 2;
    if (may_write) tolerated_bytes_ = limit + buffer_bytes_;
    if (usage.rows <= (may_write || futile_sweeps > 0 ? limit : tolerated_bytes_)) break;
    if (!may_write && ++futile_sweeps > 2 * kPartitions) {
      tolerated_bytes_ = usage.rows + buffer_bytes_;
      break;
    }
    SweepOnce(usage, limit, may_write);
  }
  if (usage.spare > std::max(cache_bytes() / 16, kLeastBufferBytes * 8) &&
      usage.rows + usage.spare > limit) {
    std::ranges::max(
        tables_, {},
        [](const CachedRows* table) { return table->hot().spare() * CachedRowBytes(table->hot()); })
        ->hot()
        .Compact();
  }
  headroom_ = std::min(limit - std::min(limit, usage.rows),
                       buffer_bytes_ - std::min(buffer_bytes_, usage.buffered));
}

void DiskTier::MakeRoom(uint64_t bytes, bool waits) {
  if (headroom_ <= bytes) RefusingAtAddressLimit([&] { Evict(waits); });
  headroom_ -= std::min(headroom_, bytes);
}

void DiskTier::MakeRoomToRead(uint64_t bytes) {
  TakeResults();
  MakeRoom(bytes, /*waits=*/false);
}

void DiskTier::MakeRoomToChange(uint64_t bytes) {
  TakeResults();
  const bool has_failed = writes_seen_ == writes_started_ && has_unwritten();
  if (has_failed) FinishWrites();
  MakeRoom(bytes, /*waits=*/!options_.wake);
}

void DiskTier::AwaitRoom() {
  MakeRoomToChange(0);
  MakeRoom(UINT64_MAX, /*waits=*/true);
}

bool DiskTier::IsBehind() {
  TakeResults();
  return writes_seen_ != writes_started_ && Measure().buffered >= buffer_bytes_;
}

}  // namespace rowhouse
