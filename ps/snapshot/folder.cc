#include "ps/snapshot/folder.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"

namespace rowhouse {
namespace {

constexpr std::string_view kReplacedPrefix = ".replaced_";
constexpr std::string_view kDeleted = ".deleted";

}  // namespace

FoundSnapshot ExamineSnapshot(FileSystem files, const Path& path) {
  const std::optional<uint64_t> named = NumberIn(path.filename().native(), kStepPrefix);
  FoundSnapshot found{path, named.value_or(0)};
  found.damage = DamageMetBy([&] { found.contents = ReadContents(files, path); }).value_or("");
  if (!found.contents) return found;
  found.step = found.contents->label.step;
  if (named && found.step != named) {
    Fail<InputError>("{} holds step {}; name it {}{}, or move it away", path.native(), found.step,
                     kStepPrefix, found.step);
  }
  return found;
}

Path ServerFolder(const Path& snapshot_dir, size_t server) {
  return snapshot_dir / fmt::format("{}{}", kServerPrefix, server);
}

Path SnapshotPath(const Path& folder, uint64_t step) {
  return folder / fmt::format("{}{}", kStepPrefix, step);
}

bool LooksLikeSnapshot(FileSystem files, const Path& folder) {
  return files.Exists(folder / kLabelFile) || files.Exists(folder / LayerFile(0));
}

std::vector<FoundSnapshot> FindSnapshots(FileSystem files, const Path& folder) {
  std::vector<FoundSnapshot> found;
  for (const std::string& name : files.List(folder)) {
    if (!NumberIn(name, kStepPrefix)) continue;
    const Path path = folder / name;
    const bool ours =
        LooksLikeSnapshot(files, path) || (files.IsFolder(path) && files.List(path).empty());
    if (ours) {
      found.push_back(ExamineSnapshot(files, path));
    } else if (files.Exists(path)) {
      Fail<InputError>("{} is no snapshot; move it away, or give another $snapshot_dir",
                       path.native());
    }
  }
  std::ranges::sort(found, std::greater(), &FoundSnapshot::step);
  return found;
}

OwnFolder::OwnFolder(FileSystem files, Path path, ShardId shard)
    : files_(files), path_(std::move(path)) {
  try {
    files_.MakeLastingFolder(path_);
    // Before the lock, whose file would be a change to a folder that is refused.
    CheckShard(shard);
    lock_ = files_.TryLock(path_ / "LOCK");
    if (lock_ == nullptr) {
      Fail("{} is in use by another process; stop that, or give another $snapshot_dir",
           path_.native());
    }
    for (const std::string& name : files_.List(path_)) {
      if (const auto step = NumberIn(name, kReplacedPrefix)) FinishReplacement(*step);
    }
    // A process that was killed may have left a snapshot that is not yet durable.
    files_.SyncFolder(path_);
    files_.Remove(staging_folder());
    files_.Remove(path_ / kDeleted);
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

void OwnFolder::CheckShard(ShardId shard) const {
  for (const FoundSnapshot& found : FindSnapshots(files_, path_)) {
    const ShardId saved = found.contents ? found.contents->shard : shard;
    if (saved.count != shard.count) {
      Fail(
          "{} is a snapshot for {} server{}, not {}; deal it anew with `rowhouse redeal "
          "--snapshot_dir={} --pservers={} --out=NEW_DIR`, or give another $snapshot_dir",
          found.path.native(), saved.count, saved.count == 1 ? "" : "s", shard.count,
          path_.parent_path().native(), shard.count);
    }
    if (saved.index != shard.index) {
      Fail("{} is a snapshot of server {}, not {}; give each server its own folder back",
           found.path.native(), saved.index, shard.index);
    }
  }
}

Path OwnFolder::ReplacedPath(uint64_t step) const {
  return path_ / fmt::format("{}{}", kReplacedPrefix, step);
}

// A folder cannot be renamed over another, so the old snapshot stands aside until the new one is
// in its place for good.
void OwnFolder::Publish(const Path& staged, uint64_t step) const {
  const Path snapshot = SnapshotPath(path_, step);
  if (files_.Exists(snapshot)) files_.Rename(snapshot, ReplacedPath(step));
  try {
    files_.Rename(staged, snapshot);
    files_.SyncFolder(path_);
  } catch (const Error&) {
    if (files_.Exists(snapshot)) files_.Rename(snapshot, staged);
    FinishReplacement(step);
    throw;
  }
  FinishReplacement(step);
}

void OwnFolder::FinishReplacement(uint64_t step) const {
  const Path replaced = ReplacedPath(step);
  const Path snapshot = SnapshotPath(path_, step);
  if (!files_.Exists(replaced)) return;
  if (files_.Exists(snapshot)) return files_.Remove(replaced);
  files_.Rename(replaced, snapshot);
}

void OwnFolder::SetAside(uint64_t step, uint64_t id) const {
  const Path aside = path_ / fmt::format("aside_{}{}_{:016x}", kStepPrefix, step, id);
  files_.Remove(aside);  // a copy of this very snapshot
  files_.Rename(SnapshotPath(path_, step), aside);
  files_.SyncFolder(path_);
}

// It makes no folder on the way, as it must work on a full disk.
void OwnFolder::Delete(uint64_t step) const {
  const Path deleted = path_ / kDeleted;
  files_.Remove(deleted);
  files_.Rename(SnapshotPath(path_, step), deleted);
  files_.SyncFolder(path_);
  files_.Remove(deleted);
}

}  // namespace rowhouse
