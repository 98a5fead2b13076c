#ifndef PS_SNAPSHOT_SAVER_H_
#define PS_SNAPSHOT_SAVER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ps/disk/disk_queue.h"
#include "ps/snapshot/chain.h"

namespace rowhouse {

// Carries the tables' chunks from their journals to the chain, one save after another.
class Saver {
 public:
  Saver(const OwnFolder& folder, DiskQueue& disk, TableSet& tables)
      : disk_(disk), tables_(tables), chain_(folder) {}
  ~Saver();

  // `previous` is the step of the snapshot with which this one must share no file.
  void Start(ShardId shard, SnapshotLabel label, std::optional<uint64_t> previous);
  // Saves into that new folder instead of among the snapshots.
  void StartExport(ShardId shard, SnapshotLabel label, Path folder);
  // Returns false if it can only wait for the disk.
  bool Work();
  // Whether all is posted, or the save has failed. It is over when the disk is idle too.
  bool done() const { return !contents_.has_value(); }

  // Abandons any save, and makes the next a full one.
  void Reset();

 private:
  bool CanSaveChanges() const;
  void StartCopies(ShardId shard, SnapshotLabel label);
  void Post(TableChunk chunk);

  DiskQueue& disk_;
  TableSet& tables_;
  // Only the disk's tasks touch it.
  Chain chain_;
  // How many journals the chain's last layer is of.
  size_t journals_ = 0;
  // Set by the last task of a save.
  bool chain_is_long_ = false;
  std::map<uint64_t, size_t> lane_of_step_;

  // Of the save in progress.
  std::optional<Contents> contents_;
  size_t lane_ = 0;
  // Empty for a snapshot.
  Path export_to_;
  std::vector<Journal*> copying_;
  std::vector<FrozenRows> frozen_;
  size_t most_queued_bytes_ = 0;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_SAVER_H_
