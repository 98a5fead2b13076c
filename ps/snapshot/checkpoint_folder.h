// The folder of named checkpoints, as one server uses it. Other servers may use it meanwhile.
//
// A checkpoint is a part from each server, and one record from server 0. The record is written
// first, as unfinished, and renamed once all parts are durable. Deleting goes the other way. So a
// crash leaves a checkpoint whole or unfinished, and only what a record calls unfinished is
// removed.

#ifndef PS_SNAPSHOT_CHECKPOINT_FOLDER_H_
#define PS_SNAPSHOT_CHECKPOINT_FOLDER_H_

#include <string>
#include <vector>

#include "ps/snapshot/checkpoint_command.h"
#include "ps/snapshot/contents.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// Every name must have passed CheckCheckpointName. Failures are thrown as Error.
class CheckpointFolder {
 public:
  // A part is laid out as a server's snapshot of this step.
  static constexpr uint64_t kStep = 1;

  CheckpointFolder(FileSystem files, Path path, ShardId shard)
      : files_(files), path_(std::move(path)), shard_(shard) {}

  // Other groups of servers may use the folder too. Server 0 holds this while a checkpoint of its
  // own is unfinished, and to remove any. Null if another has it.
  FileSystem::Lock TryLock() const;

  // These are for server 0. The last two throw NotFoundError if no whole one has the name.
  std::vector<std::string> Whole() const;
  std::vector<std::string> Unfinished() const;
  void Commit(const std::string& name) const;
  // Returns its id, or 0 if the record is damaged.
  uint64_t Withdraw(const std::string& name) const;
  CheckpointIdentity Find(const std::string& name) const;

  // Throws InputError if the name is taken.
  void Begin(const std::string& name, CheckpointIdentity identity) const;
  Path OwnPart(const std::string& name) const { return Part(name, shard_.index); }
  // Leaves a whole one alone, unless it has that id: it is then a copy of one that was withdrawn.
  void Remove(const std::string& name, uint64_t id) const;

  // Fills empty tables with this shard's rows. Returns the attachment, if this is server 0.
  std::string Load(const std::string& name, CheckpointIdentity identity, TableSet& tables) const;

 private:
  Path Part(const std::string& name, uint32_t server) const;
  std::vector<std::string> NamesWith(std::string_view record) const;
  bool HasRecord(const std::string& name, std::string_view record) const;
  void CheckWhole(const std::string& name) const;
  void RenameRecord(const std::string& name, std::string_view from, std::string_view to) const;

  FileSystem files_;
  Path path_;
  ShardId shard_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_CHECKPOINT_FOLDER_H_
