#ifndef PS_SNAPSHOT_RESTORER_H_
#define PS_SNAPSHOT_RESTORER_H_

#include <deque>

#include "ps/disk/disk_queue.h"
#include "ps/snapshot/layers.h"

namespace rowhouse {

// One restore: loads a batch of chunks into the tables while the disk reads the next.
class Restorer {
 public:
  // The tables must be empty. Destroy it only when the disk is idle.
  Restorer(FileSystem files, Path snapshot, DiskQueue& disk, TableSet& tables);

  // Returns false if it can only wait for the disk. Throws DamageError if the snapshot is
  // damaged, and another exception if it cannot be read or does not fit.
  bool Work();
  bool done() const { return done_; }

 private:
  void TakeBatch();
  void ReadBatch();

  DiskQueue& disk_;
  TableSet& tables_;
  bool declared_ = false;
  bool done_ = false;
  uint64_t format_ = 0;
  std::deque<TableChunk> loading_;

  // For the disk's tasks, and for this thread when the disk is idle.
  Contents contents_;
  std::optional<ChunkReader> reader_;
  std::deque<TableChunk> read_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_RESTORER_H_
