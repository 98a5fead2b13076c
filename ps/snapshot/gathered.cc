#include "ps/snapshot/gathered.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/base/scratch_folder.h"
#include "ps/disk/damage.h"
#include "ps/disk/disk_tier.h"
#include "ps/log/segments.h"
#include "ps/snapshot/command.h"
#include "ps/snapshot/parts.h"
#include "ps/snapshot/snapshots.h"

namespace rowhouse {
namespace {

// The snapshots in the folders that have the prefix and a number.
std::vector<FoundSnapshot> FindSnapshotsOf(std::string_view prefix, const Path& snapshot_dir) {
  const FileSystem files;
  std::vector<FoundSnapshot> all;
  for (const std::string& name : files.List(snapshot_dir)) {
    if (!NumberIn(name, prefix) || !files.IsFolder(snapshot_dir / name)) continue;
    std::ranges::move(FindSnapshots(files, snapshot_dir / name), std::back_inserter(all));
  }
  return all;
}

// Standalone servers save on their own, so any snapshot of one goes with any of another.
bool GoTogether(const SnapshotLabel& a, const SnapshotLabel& b) {
  return a.job.empty() ? b.job.empty() : a.step == b.step && a.id == b.id;
}

// `saved_commit` is the first that the server's newest snapshot lacks.
void CheckLogIsSaved(const Path& server_folder, uint64_t saved_commit) {
  if (!HasCommitsFrom(FileSystem(), server_folder, saved_commit)) return;
  Fail<InputError>(
      "{} has pushes in its log that no snapshot holds; start that server and stop it with "
      "SIGTERM, which saves them",
      server_folder.native());
}

void CopySnapshot(const Path& from, const Path& to) {
  const FileSystem files;
  files.MakeLastingFolder(to);
  for (const std::string& name : files.List(from)) files.Copy(from / name, to / name);
  files.SyncFolder(to);
}

// No file of a checkpoint ever changes, so the copy may share them.
void LinkFolder(const Path& from, const Path& to) {
  const FileSystem files;
  files.MakeLastingFolder(to);
  for (const std::string& name : files.List(from))
    files.IsFolder(from / name) ? LinkFolder(from / name, to / name)
                                : files.Link(from / name, to / name);
  files.SyncFolder(to);
}

}  // namespace

std::vector<FoundSnapshot> FindSnapshotsAt(const Path& path) {
  const FileSystem files;
  if (LooksLikeSnapshot(files, path)) return {ExamineSnapshot(files, path)};
  std::vector<FoundSnapshot> all = FindSnapshotsOf(kServerPrefix, path);
  std::ranges::move(FindSnapshotsOf(kTrainerPrefix, path), std::back_inserter(all));
  if (all.empty()) all = FindSnapshots(files, path);
  if (!all.empty()) return all;
  CheckLogIsSaved(path, 0);
  for (const std::string& name : files.List(path)) {
    if (NumberIn(name, kServerPrefix) && files.IsFolder(path / name))
      CheckLogIsSaved(path / name, 0);
  }
  return {};
}

void Verify(FoundSnapshot& snapshot) {
  if (!snapshot.damage.empty()) return;
  const auto read = [&] {
    for (ChunkReader reader(FileSystem(), snapshot.path, *snapshot.contents); reader.Next();)
      ThrowIfInterrupted();
  };
  snapshot.damage = DamageMetBy(read).value_or("");
}

GatheredSnapshot::GatheredSnapshot(Path snapshot_dir) : folder_(std::move(snapshot_dir)) {
  std::vector<Candidates> servers = ListServers();
  const auto choose = [&](const FoundSnapshot& first) {
    return first.contents && Choose(servers, first.contents->label);
  };
  const bool chosen = std::ranges::any_of(servers[0], choose);
  for (size_t i = 0; i < servers.size(); ++i) {
    for (const FoundSnapshot& found : servers[i]) {
      const bool passed_over = !chosen || found.step > shards_[i].step;
      if (passed_over && !found.damage.empty()) damage_.push_back(found.damage);
    }
  }
  if (!chosen) {
    Fail<InputError>("{}: no snapshot is whole on all of the {} servers{}", folder_.native(),
                     servers.size(), damage_.empty() ? "" : "; " + damage_.front());
  }
  for (const FoundSnapshot& shard : shards_)
    CheckLogIsSaved(shard.path.parent_path(), shard.contents->label.log.commit);
  MakeLabel();
}

std::vector<GatheredSnapshot::Candidates> GatheredSnapshot::ListServers() const {
  const FileSystem files;
  std::vector<Candidates> servers;
  // The labels say how many there are.
  for (size_t count = 1; servers.size() < count;) {
    const Path folder = ServerFolder(folder_, servers.size());
    if (!files.IsFolder(folder)) {
      Fail<InputError>("there is no folder {}; gather every server's folder in {}", folder.native(),
                       folder_.native());
    }
    for (const FoundSnapshot& found : servers.emplace_back(FindSnapshots(files, folder))) {
      if (!found.contents) continue;
      const ShardId shard = found.contents->shard;
      if (servers.size() == 1) count = shard.count;
      if (shard.index + 1 == servers.size() && shard.count == count) continue;
      Fail<InputError>("{} is of server {} of {}; gather the folders of one job, under their names",
                       found.path.native(), shard.index, shard.count);
    }
    if (servers.back().empty()) CheckLogIsSaved(folder, 0);
  }
  return servers;
}

bool GatheredSnapshot::Choose(std::vector<Candidates>& servers, const SnapshotLabel& wanted) {
  const auto fits = [&](FoundSnapshot& found) {
    if (!found.contents || !GoTogether(wanted, found.contents->label)) return false;
    Verify(found);
    return found.damage.empty();
  };
  shards_.clear();
  for (Candidates& candidates : servers) {
    const auto newest = std::ranges::find_if(candidates, fits);
    if (newest == candidates.end()) return false;
    shards_.push_back(*newest);
  }
  return true;
}

// A standalone server's state is about its own clients, and means nothing to another.
void GatheredSnapshot::MakeLabel() {
  label_ = shards_[0].contents->label;
  if (!label_.job.empty()) return;
  label_.log = {};
  label_.state.clear();
  label_.appendix.clear();
  for (const FoundSnapshot& shard : shards_) {
    label_.step = std::max(label_.step, shard.step);
    label_.id = Mix(label_.id, shard.contents->label.id);
  }
}

std::unique_ptr<Tier> GatheredSnapshot::NewTierIn(const Path& folder,
                                                  std::optional<ScratchFolder>& scratch) const {
  constexpr uint64_t kCacheBytes = 1'000'000'000;
  const bool had_tier = std::ranges::any_of(
      shards_, [](const FoundSnapshot& shard) { return !shard.contents->cold.empty(); });
  if (!had_tier) return nullptr;
  SystemDisk().MakeFolder(folder);
  return NewTier({scratch.emplace(folder).path(), std::min(kCacheBytes, TableMemoryLimit() / 2)});
}

void GatheredSnapshot::Load(ShardId shard, TableSet& tables) const {
  LoadParts(FileSystem(), shards_, shard, tables);
}

void GatheredSnapshot::Redeal(uint32_t servers, const Path& out,
                              std::span<const Path> companions) const {
  SystemDisk().MakeFolder(std::filesystem::absolute(out).parent_path());
  Staged staged(SystemDisk(), out);
  SystemDisk().MakeFolder(staged.path());
  for (ShardId shard{0, servers}; shard.index < servers; ++shard.index) {
    ThrowIfInterrupted();
    std::optional<ScratchFolder> scratch;
    TableSet tables(TableMemoryLimit(), 1, NewTierIn(staged.path(), scratch));
    Load(shard, tables);
    Snapshots snapshots({ServerFolder(staged.path(), shard.index)}, shard, tables);
    snapshots.StartSave(label_);
    snapshots.Finish();
    if (const auto failure = snapshots.TakeFailure()) throw Error(*failure);
  }
  for (const FoundSnapshot& found : FindSnapshotsOf(kTrainerPrefix, folder_)) {
    CopySnapshot(found.path, staged.path() / found.path.lexically_relative(folder_));
  }
  if (FileSystem().IsFolder(folder_ / kCheckpointFolder))
    LinkFolder(folder_ / kCheckpointFolder, staged.path() / kCheckpointFolder);
  for (const Path& file : companions) {
    const Path copy = staged.path() / file.filename();
    FileSystem().Copy(file, copy);
    std::filesystem::permissions(copy, std::filesystem::status(file).permissions());
  }
  staged.Publish();
}

}  // namespace rowhouse
