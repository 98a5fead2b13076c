// Reading a job's snapshots offline, once its processes' folders lie side by side.
#ifndef PS_SNAPSHOT_GATHERED_H_
#define PS_SNAPSHOT_GATHERED_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ps/base/scratch_folder.h"
#include "ps/snapshot/folder.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// The snapshots that the path leads to: itself if it is one, or else those in a process's folder
// or in all of a snapshot_dir. Reads only labels. Throws InputError if there is only a log.
std::vector<FoundSnapshot> FindSnapshotsAt(const Path& path);

// Reads every byte, and notes any damage. Throws if reading fails for another cause.
void Verify(FoundSnapshot& snapshot);

// A snapshot of every server: for a job the newest that is whole on all, and for standalone
// servers the newest whole one of each. Changes nothing in the folder.
class GatheredSnapshot {
 public:
  // Throws InputError if there is none.
  explicit GatheredSnapshot(Path snapshot_dir);

  // A line for each damaged snapshot that was passed over.
  const std::vector<std::string>& damage() const { return damage_; }
  const SnapshotLabel& label() const { return label_; }
  size_t servers() const { return shards_.size(); }

  // A tier for the tables to be loaded, if any server had one, and otherwise null. It is in
  // `scratch`, which this makes in that folder.
  std::unique_ptr<Tier> NewTierIn(const Path& folder, std::optional<ScratchFolder>& scratch) const;
  // Fills empty tables with what falls to that shard, of any number of servers.
  void Load(ShardId shard, TableSet& tables) const;

  // Makes `out` a snapshot_dir for that many servers, or else leaves it as it was. Holds one
  // server's tables at a time. The checkpoints come along, as do copies of the companions.
  void Redeal(uint32_t servers, const Path& out, std::span<const Path> companions = {}) const;

 private:
  using Candidates = std::vector<FoundSnapshot>;

  std::vector<Candidates> ListServers() const;
  bool Choose(std::vector<Candidates>& servers, const SnapshotLabel& wanted);
  void MakeLabel();

  Path folder_;
  std::vector<FoundSnapshot> shards_;
  SnapshotLabel label_;
  std::vector<std::string> damage_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_GATHERED_H_
