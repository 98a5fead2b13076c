#ifndef PS_SNAPSHOT_COORDINATOR_H_
#define PS_SNAPSHOT_COORDINATOR_H_

#include <optional>
#include <string>
#include <vector>

#include "ps/snapshot/command.h"

namespace rowhouse {

// Decides which snapshot to resume from, when to save, and what may be deleted. It does no I/O: its
// owner lists the folders, runs the commands, and reports how they ended. A job's trainer 0 owns
// one for the folders of all processes, and a standalone server one for its own.
//
// A snapshot counts once it is whole in every folder. Only then may older ones go.
class SnapshotCoordinator {
 public:
  // The first `servers` lists are the servers', and the rest the trainers'. What `pace` leaves open
  // is taken from the first list. Times may count from any start.
  SnapshotCoordinator(std::vector<SnapshotList> lists, size_t servers, SnapshotPace pace,
                      Duration now);

  // The newest snapshot that counts, if there is one. It is the one to restore.
  std::optional<uint64_t> newest() const;
  // Its restore met that damage, so the one before it takes its place.
  void PassOver(const std::string& damage);
  // Every damaged snapshot that was met, as a line for the log.
  const std::vector<std::string>& damage() const { return damage_; }

  // With nothing to restore: throws InputError if to start afresh would lose anything.
  void CheckFreshStart(bool has_trained) const;
  // Not empty if a folder lacks more snapshots than a kill or damage explains. It names the folder.
  const std::string& stale_folder() const { return stale_folder_; }
  // After the restore. The steps after it will be run again, and may differ, so newer snapshots are
  // deleted. With a stale folder they are only set aside: the user may have its missing ones.
  SnapshotCommand DiscardNewer() const;

  bool Due(uint64_t step, Duration now) const;
  // Gives the command to save. Call SaveEnded before the next.
  SnapshotCommand StartSave(SnapshotLabel label, Duration now);
  bool saving() const { return saving_; }
  // `failure` is empty if every folder has it.
  void SaveEnded(const std::string& failure);
  const std::string& last_failure() const { return last_failure_; }
  // Of the latest save or restore, even if it failed.
  uint64_t last_step() const { return last_step_; }

  // Deletes all but the snapshots that count.
  SnapshotCommand Prune() const { return {.keep = kept_}; }

 private:
  std::string FolderName(size_t list) const;
  void FindStaleFolder();

  std::vector<SnapshotList> lists_;
  size_t servers_;
  SnapshotPace pace_;
  // The steps of the snapshots that count, newest first.
  std::vector<uint64_t> kept_;
  std::vector<std::string> damage_;
  std::string stale_folder_;
  uint64_t last_step_ = 0;
  Duration last_time_;
  bool saving_ = false;
  std::string last_failure_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_COORDINATOR_H_
