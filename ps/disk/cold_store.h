// One table's cold rows, or its cold admission counts: a log-structured merge tree of page files.
//
// Each write is a new sorted run. Runs of like size are merged, and all are once the newer ones are
// large beside the oldest, as in RocksDB's universal compaction. A merge goes a file at a time, and
// frees its inputs as it passes them, so it needs little spare room. A call that fails changes
// nothing that a reader sees.
#ifndef PS_DISK_COLD_STORE_H_
#define PS_DISK_COLD_STORE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ps/disk/version.h"
#include "ps/disk/write_buffer.h"

namespace rowhouse {

// A file of a snapshot, and its place in a store.
struct ColdFile {
  Path path;
  PageFile::Facts facts;
  // Its run, counted from the oldest, and its partitions there.
  uint64_t run = 0;
  uint32_t first = 0;
  uint32_t end = kPartitions;
};

class ColdStore {
 public:
  ColdStore(std::shared_ptr<FileCommons> commons, size_t record_bytes)
      : commons_(std::move(commons)), layout_(record_bytes) {}

  // These two are for any thread. After Abandon, writing and merging soon fail.
  std::shared_ptr<const Version> version() const;
  void Abandon() { abandoned_ = true; }

  // So are these. CheckWhole throws once damage was noted: a snapshot of the files would be of no
  // use, and would take the place of one that may be whole.
  void NoteDamage(const std::string& damage);
  void CheckWhole() const;

  // The rest is for one thread at a time, and throws Error.
  void Write(const WriteBuffer& buffer);
  // Merges an amount in proportion to what has been written. If that fails, the next Write tries
  // again, and throws if it fails too.
  void Compact() noexcept;
  // Rewrites the files that hold replaced or erased records of these keys. Without keys, of any.
  void Purge(const KeySet* keys);
  // Before any write: links a snapshot's files, oldest first, and checks every page.
  void Adopt(std::span<const ColdFile> files);

 private:
  // Of the runs [first, output), into `output`. It has reached that partition.
  struct Merge {
    size_t first;
    size_t output;
    uint32_t partition = 0;
    uint64_t entries = 0;
  };

  void Publish();
  double BitsForAKey(uint64_t run_entries, uint64_t all_entries) const;
  PageFileWriter NewFile(uint64_t run_entries) const;
  void CheckWanted() const;
  std::optional<size_t> FirstRunToMerge() const;
  void BeginMerge(size_t first);
  void MergeOneFile();
  void PayDebt();
  FileSlice WithoutReplaced(const FileSlice& slice, const KeySet& keys,
                            std::vector<bool>& seen) const;

  const std::shared_ptr<FileCommons> commons_;
  const PageLayout layout_;
  std::atomic<bool> abandoned_ = false;

  std::vector<SortedRun> runs_;
  // Each is of newer runs than the one before it, and the last goes first.
  std::vector<Merge> merges_;
  // The entries that merges are to pass before the next write.
  int64_t debt_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Version> version_ = std::make_shared<Version>();
  std::string damage_;
};

}  // namespace rowhouse

#endif  // PS_DISK_COLD_STORE_H_
