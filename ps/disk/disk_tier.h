// The tier: it shares one cache among the sparse tables of a set, and runs their reads and writes.
//
// Goals: memory stays near the cache's size, whatever the number of rows; a row reads back as it
// was evicted, or else reading fails; while the disk is full, reads go on. Non-goal: outlasting the
// process, which is what snapshots are for.
#ifndef PS_DISK_DISK_TIER_H_
#define PS_DISK_DISK_TIER_H_

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ps/base/clock.h"
#include "ps/disk/cached_rows.h"
#include "ps/disk/disk_queue.h"
#include "ps/disk/options.h"
#include "ps/table/tier.h"

namespace rowhouse {

// Null if the options ask for none. Throws InputError if the folder cannot be had.
std::unique_ptr<Tier> NewTier(const TierOptions& options);

// For the thread that uses the tables.
class DiskTier final : public Tier {
 public:
  DiskTier(TierOptions options, std::shared_ptr<TierFolder> folder, bool fills_on_restore);

  uint64_t cache_bytes() const override { return options_.cache_bytes; }
  std::unique_ptr<Tier> NewReplacement() const override;
  std::unique_ptr<ColdRows> Attach(KeyedRows& rows, const std::string& table) override;
  void MakeRoomToRead(uint64_t bytes) override;
  void MakeRoomToChange(uint64_t bytes) override;
  bool IsBehind() override;
  void AwaitRoom() override;
  uint64_t last_prefetch() const override { return last_prefetch_; }
  bool HasEnded(uint64_t prefetch) override;

  // The rest is for its CachedRows.
  const std::shared_ptr<FileCommons>& commons() const { return commons_; }
  void Detach(const CachedRows& rows);
  PageReader& reader() { return reader_; }
  // The batch is read in the background, and installed when it has ended.
  void StartRead(const std::shared_ptr<BatchRead>& batch, CachedRows& rows);
  // Writes are done one after another in the background, each followed by its store's merging.
  void StartWrite(std::function<void()> write, const std::shared_ptr<ColdStore>& store);
  uint64_t RoomForRestore() const;

 private:
  struct Prefetch {
    uint64_t number;
    std::shared_ptr<BatchRead> batch;
    CachedRows* rows;
  };

  // Of all tables together.
  struct Usage {
    uint64_t rows = 0;
    uint64_t protected_rows = 0;
    uint64_t spare = 0;
    uint64_t buffered = 0;
  };

  Usage Measure() const;
  uint64_t RowLimit() const;
  void TakeResults();
  void InstallFirst();
  void WriteLargestBuffer();
  void AwaitWrites();
  // Throws if a sealed buffer cannot be written.
  void FinishWrites();
  void Evict(bool waits);
  void MakeRoom(uint64_t bytes, bool waits);
  void SweepOnce(const Usage& usage, uint64_t limit, bool may_write);
  bool has_unwritten() const;

  const TierOptions options_;
  const bool fills_on_restore_;
  const uint64_t buffer_bytes_;
  const std::shared_ptr<FileCommons> commons_;
  std::vector<CachedRows*> tables_;

  // So many more bytes can come into memory before anything needs a look.
  uint64_t headroom_ = 0;
  uint32_t next_partition_ = 0;
  // While nothing can be written, a sweep is worth trying only beyond this.
  uint64_t tolerated_bytes_ = 0;

  std::deque<Prefetch> prefetches_;
  uint64_t last_prefetch_ = 0;
  uint64_t writes_started_ = 0;
  uint64_t writes_seen_ = 0;
  std::atomic<uint64_t> writes_ended_ = 0;
  // Of the last write that failed. They are read only while none is under way.
  std::string failure_;
  Time retry_at_{};

  PageReader reader_;
  PageReader prefetch_reader_;
  DiskQueue prefetcher_{/*background=*/true};
  DiskQueue writer_{/*background=*/true};
};

}  // namespace rowhouse

#endif  // PS_DISK_DISK_TIER_H_
