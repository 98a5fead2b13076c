#ifndef PS_DISK_TIER_FOLDER_H_
#define PS_DISK_TIER_FOLDER_H_

#include <atomic>
#include <cstdint>

#include "ps/disk/file_system.h"

namespace rowhouse {

// One process's folder in the disk_dir. Nothing in it outlasts the process: after a restart the
// rows come from a snapshot, which has its own links to their files.
class TierFolder {
 public:
  // Makes and locks it, and removes what a killed process has left. Throws InputError.
  explicit TierFolder(Path path);

  // A name for a file, which nothing has yet. Any thread may ask.
  Path NewPath();
  // Whether its file system can bypass the page cache.
  bool takes_direct_io() const { return takes_direct_io_; }

 private:
  const Path path_;
  FileSystem::Lock lock_;
  bool takes_direct_io_ = false;
  std::atomic<uint64_t> names_ = 0;
};

}  // namespace rowhouse

#endif  // PS_DISK_TIER_FOLDER_H_
