// What a sparse table asks of a tier that keeps most of its records outside memory.
//
// Memory is then a cache. A call first has the records that it names loaded, and goes on as it
// would without a tier. ps/disk has the tier itself.
#ifndef PS_TABLE_TIER_H_
#define PS_TABLE_TIER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ps/base/floats.h"
#include "ps/table/spec.h"
#include "ps/table/tier_counts.h"

namespace rowhouse {

class KeyedRows;

// Records of one partition, in the order of their keys' ranks.
struct ColdRecords {
  const float* record(size_t i) const { return &cells[i * record_cells]; }

  std::vector<Key> keys;
  // Each record's floats, and then its stamps.
  Floats cells;
  size_t record_cells = 0;
  // The rank at which to go on, if the range has more.
  std::optional<uint64_t> rest;
};

// Both ends are included.
struct RankRange {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
};

// The records of one KeyedRows that are not in memory. Whatever reads may throw Error.
class ColdRows {
 public:
  virtual ~ColdRows() = default;

  virtual uint64_t size() const = 0;
  virtual uint64_t size(uint32_t partition) const = 0;
  virtual TierCounts counts() const = 0;

  // Brings into memory the records of those keys that have any.
  virtual void Load(std::span<const Key> keys) = 0;
  // Starts to do so in the background. A failure is left for Load to meet.
  virtual void Prefetch(std::span<const Key> keys) = 0;
  // About `most` of them, and twice that at most. They stay out of memory.
  virtual void List(uint32_t partition, RankRange ranks, size_t most, ColdRecords& listed) = 0;

  // The key's record must be one of these.
  virtual void Erase(Key key) = 0;
  // Call it when a record that was loaded has been erased in memory.
  virtual void EraseCopy(Key key) = 0;
  // No file of a later snapshot may hold a record that the key had until now.
  virtual void Purge(Key key) = 0;

  // For a restore, with nothing in memory: room for the key's record, in the place of any other.
  // EraseCopy erases one. Afterwards call FinishRestore until it returns true.
  virtual float* Overwrite(Key key) = 0;
  virtual bool FinishRestore() = 0;
};

// The cache that the sparse tables of one set share.
class Tier {
 public:
  virtual ~Tier() = default;

  virtual uint64_t cache_bytes() const = 0;
  // Another on the same disk, for tables that are to replace these. It loads nothing ahead of need
  // while they are restored.
  virtual std::unique_ptr<Tier> NewReplacement() const = 0;
  // The result must be destroyed before the rows, and before the tier.
  virtual std::unique_ptr<ColdRows> Attach(KeyedRows& rows, const std::string& table) = 0;

  // One of these two comes before each call that may bring so many bytes into memory, and evicts
  // down to the cache's size. The second throws Error while write-back fails. It also waits while
  // that is behind, unless the tier's owner does so by asking IsBehind.
  virtual void MakeRoomToRead(uint64_t bytes) = 0;
  virtual void MakeRoomToChange(uint64_t bytes) = 0;
  virtual bool IsBehind() = 0;
  // As the second, but it always waits: for restoring and replaying, which nothing else holds back.
  virtual void AwaitRoom() = 0;

  // Prefetches are numbered as they start, and end in that order.
  virtual uint64_t last_prefetch() const = 0;
  virtual bool HasEnded(uint64_t prefetch) = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_TIER_H_
