// One process's folder of snapshots.
#ifndef PS_SNAPSHOT_FOLDER_H_
#define PS_SNAPSHOT_FOLDER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/snapshot/contents.h"

namespace rowhouse {

// A snapshot's folder, and what its label says or else what is wrong with it.
struct FoundSnapshot {
  Path path;
  uint64_t step = 0;
  std::optional<Contents> contents{};
  std::string damage{};
};

inline constexpr std::string_view kServerPrefix = "server_";
inline constexpr std::string_view kTrainerPrefix = "trainer_";
inline constexpr std::string_view kStepPrefix = "step_";

Path ServerFolder(const Path& snapshot_dir, size_t server);
Path SnapshotPath(const Path& folder, uint64_t step);

// Whether the folder has any of a snapshot's files.
bool LooksLikeSnapshot(FileSystem files, const Path& folder);

// Reads only the label, and changes nothing. Throws if that fails for any cause but damage.
FoundSnapshot ExamineSnapshot(FileSystem files, const Path& path);

// The same for all in the folder, newest first. Also throws InputError for anything else that has a
// snapshot's name.
std::vector<FoundSnapshot> FindSnapshots(FileSystem files, const Path& folder);

// The right to change the folder. Snapshots come and go by renaming, so that after a crash each is
// whole or absent. Hidden names are for work in progress.
class OwnFolder {
 public:
  // Makes and locks the folder, and tidies up after a crash. Throws InputError if it is not for
  // this shard to have.
  OwnFolder(FileSystem files, Path path, ShardId shard);
  ~OwnFolder() { files_.Remove(staging_folder()); }

  FileSystem files() const { return files_; }
  const Path& path() const { return path_; }
  // For files that are of no use to another process.
  Path staging_folder() const { return path_ / ".unfinished"; }

  // Durably makes the synced folder the snapshot of that step.
  void Publish(const Path& staged, uint64_t step) const;
  void Delete(uint64_t step) const;
  void SetAside(uint64_t step, uint64_t id) const;

 private:
  void CheckShard(ShardId shard) const;
  void FinishReplacement(uint64_t step) const;
  Path ReplacedPath(uint64_t step) const;

  FileSystem files_;
  Path path_;
  FileSystem::Lock lock_;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_FOLDER_H_
