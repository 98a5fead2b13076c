// One KeyedRows as a cache of one store.
//
// A key's latest record is in the first of these that knows the key: memory, the open write buffer,
// the sealed ones from the newest, and the store.
#ifndef PS_DISK_CACHED_ROWS_H_
#define PS_DISK_CACHED_ROWS_H_

#include <array>
#include <atomic>
#include <deque>
#include <exception>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ps/base/fail.h"
#include "ps/base/pages.h"
#include "ps/disk/cold_store.h"
#include "ps/table/key_set.h"
#include "ps/table/keyed_rows.h"
#include "ps/table/tier.h"

namespace rowhouse {

class DiskTier;

// One batch of look-ups in a store.
struct BatchRead {
  // It never throws.
  void Run(PageReader& reader);

  std::shared_ptr<const Version> version;
  std::vector<Key> keys;
  // Once it has ended: what Version::Get gives, or else the failure.
  Floats records;
  std::vector<uint8_t> found;
  uint64_t pages = 0;
  std::exception_ptr failure;
  std::atomic<bool> ended = false;
};

// Turns the limit of `ulimit -v` into an Error, so that a server refuses the request and goes on.
template <typename Work>
void RefusingAtAddressLimit(const Work& work) {
  try {
    work();
  } catch (const AddressSpaceFull&) {
    Fail("the system gives this process no more memory; raise `ulimit -v`, or lower $cache_gb");
  }
}

class CachedRows final : public ColdRows {
 public:
  using Frozen = std::shared_future<std::shared_ptr<const Version>>;

  CachedRows(DiskTier& tier, KeyedRows& hot, std::string table);
  ~CachedRows() override;

  uint64_t size() const override { return size_; }
  uint64_t size(uint32_t partition) const override { return sizes_[partition]; }
  TierCounts counts() const override;
  void Load(std::span<const Key> keys) override;
  void Prefetch(std::span<const Key> keys) override;
  void List(uint32_t partition, RankRange ranks, size_t most, ColdRecords& listed) override;
  void Erase(Key key) override;
  void EraseCopy(Key key) override { open_->Erase(key); }
  void Purge(Key key) override;
  float* Overwrite(Key key) override;
  bool FinishRestore() override;

  // For a snapshot: the files of all that is cold now, once they are written. With the dirty rows
  // in memory, they are the whole table.
  Frozen Freeze();
  // For a restore, and before any Overwrite: takes over such files. Any thread may call it.
  void Adopt(std::span<const ColdFile> files);

  // The rest is for the tier.
  KeyedRows& hot() const { return hot_; }
  uint64_t buffered_bytes() const { return open_->bytes(); }
  uint64_t protected_rows() const { return protected_rows_; }
  bool has_unwritten() const { return !sealed_.empty(); }

  // Puts the rows of a batch that has ended into memory, unless newer ones have come meanwhile.
  void Install(const BatchRead& batch);
  // One pass of the CLOCK over a partition: evicts the rows that were not reused. Dirty ones stay
  // unless `may_write`.
  void Sweep(uint32_t partition, bool ages_protected, bool may_write);
  void Seal();
  // Starts to write the sealed buffers.
  void WriteBack();
  // Only while no batch is under way, as one may have read what these have since replaced.
  void DropWrittenBuffers();

 private:
  std::optional<const float*> FindBuffered(Key key) const;
  std::shared_ptr<BatchRead> LoadFromBuffers(std::span<const Key> keys);
  void Admit(Key key, const float* record);
  void Count(uint32_t partition, int64_t change);
  void Survey(uint32_t partition);

  DiskTier& tier_;
  KeyedRows& hot_;
  const std::string table_;
  const size_t record_cells_;
  const std::shared_ptr<ColdStore> store_;
  std::shared_ptr<WriteBuffer> open_;
  std::deque<std::shared_ptr<WriteBuffer>> sealed_;

  uint64_t size_ = 0;
  std::array<uint64_t, kPartitions> sizes_{};
  // As of each partition's last sweep.
  uint64_t protected_rows_ = 0;
  std::array<uint32_t, kPartitions> protected_in_{};
  // Recent false positives of the Bloom filters: keys that the store turned out to lack.
  KeySet absent_;
  // For each snapshot, the keys that were erased before it. One that fails leaves them to the next.
  struct Purges {
    KeySet keys;
    bool too_many = false;
    std::atomic<bool> done = false;
  };
  std::deque<std::shared_ptr<Purges>> purges_;
  bool last_purges_are_open_ = false;
  // During a restore: the next partition whose records are to be counted.
  std::optional<uint32_t> to_survey_;
  TierCounts counts_;
};

}  // namespace rowhouse

#endif  // PS_DISK_CACHED_ROWS_H_
