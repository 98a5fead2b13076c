#ifndef TESTS_SUPPORT_FAULTY_DISK_H_
#define TESTS_SUPPORT_FAULTY_DISK_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ps/base/disk.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace rowhouse {

// One machine's disk, in memory, for SnapshotOptions::env with `background` off. It keeps only the
// promises that POSIX makes: a file's bytes last once it is synced, and its name once its folder
// is.
class FaultyDisk {
 public:
  static constexpr uint64_t kNever = UINT64_MAX;

  explicit FaultyDisk(uint64_t seed);
  ~FaultyDisk();

  rocksdb::Env* env();

  // The disk takes this many more bytes, and is then full until the next call.
  void FillAfter(uint64_t bytes);

  // After this many more changes or syncs, every call fails until Crash.
  void CutPowerAfter(uint64_t changes);
  bool has_power() const;

  // After that many more opens and reads of files, one fails with this errno.
  void FailReadAfter(uint64_t reads, int error);
  // Whether that one is still to come.
  bool read_will_fail() const;
  // Nothing in this folder, or of this file, may be looked at. An empty path lifts that.
  void Forbid(const Path& path);
  // The errno with which each lock, and each sync of a folder, fails; 0 for none.
  void FailLocksWith(int error);
  void FailFolderSyncsWith(int error);

  // The machine dies and starts again. What was not synced is lost, torn or kept, as the seed has
  // it, and locks are released. So that a process gets no chance to tidy up: CutPowerAfter(0),
  // destroy it, and then call this.
  void Crash();

  // All files under the folder, and the bytes of one, to damage. Hard links share their bytes.
  std::vector<Path> Files(const Path& folder) const;
  std::string& Bytes(const Path& file);

 private:
  class MemoryEnv;
  std::unique_ptr<MemoryEnv> env_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_FAULTY_DISK_H_
