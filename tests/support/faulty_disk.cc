#include "tests/support/faulty_disk.h"

#include <rocksdb/env.h>

#include <algorithm>
#include <map>
#include <set>

#include "ps/base/fail.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

using rocksdb::EnvOptions;
using rocksdb::Slice;
using rocksdb::Status;

struct Node;
using NodePtr = std::shared_ptr<Node>;
using Names = std::map<std::string, NodePtr>;

struct Node {
  bool is_folder = false;
  std::string bytes{};
  size_t synced_bytes = 0;
  Names names{};
  Names synced_names{};
};

NodePtr NewFolder() { return std::make_shared<Node>(Node{.is_folder = true}); }

// A name in a folder comes to stand for a node, or for none.
struct Naming {
  void ApplyTo(Names& names) const {
    if (node == nullptr) {
      names.erase(name);
    } else {
      names[name] = node;
    }
  }

  NodePtr folder;
  std::string name;
  NodePtr node;
};

// Its namings reach the disk together or not at all.
using Change = std::vector<Naming>;

Status NoPower() { return Status::IOError("Input/output error"); }
Status NoSpace() { return Status::NoSpace("No space left on device"); }
Status NoEntry() { return Status::PathNotFound("No such file or directory"); }
Status Failure(const char* doing, int error) {
  return Status::IOError(doing, std::generic_category().message(error));
}

class Volume {
 public:
  explicit Volume(uint64_t seed) : random_(seed) {}

  // Null if there is none, or no power.
  NodePtr Find(const Path& path) const {
    NodePtr node = changes_left > 0 ? root_ : nullptr;
    for (const Path& part : path.relative_path()) {
      if (node == nullptr || part.empty() || part == ".") continue;
      const auto found = node->names.find(part);
      node = found == node->names.end() ? nullptr : found->second;
    }
    return node;
  }

  Naming NameAs(const Path& path, NodePtr node) const {
    return {Find(path.parent_path()), path.filename(), std::move(node)};
  }

  // Counts a change, if there is power for it.
  bool Spend() { return changes_left > 0 && changes_left-- > 0; }

  Status Make(Change change) {
    if (!Spend()) return NoPower();
    for (const Naming& naming : change) {
      if (naming.folder == nullptr || !naming.folder->is_folder) return NoEntry();
    }
    for (const Naming& naming : change) naming.ApplyTo(naming.folder->names);
    unsynced_.push_back(std::move(change));
    return Status::OK();
  }

  Status Create(const Path& path, NodePtr node) {
    return room == 0 ? NoSpace() : Make({NameAs(path, std::move(node))});
  }

  // Each folder's changes reach the disk in order, so one that does takes earlier ones along.
  void Sync(std::set<NodePtr> folders, bool others_by_chance) {
    std::vector<Change> lasting;
    for (size_t i = unsynced_.size(); i-- > 0;) {
      const auto is_synced = [&](const Naming& naming) { return folders.contains(naming.folder); };
      const bool lucky = others_by_chance && random_.Below(4) == 0;
      if (!lucky && std::ranges::none_of(unsynced_[i], is_synced)) continue;
      for (const Naming& naming : unsynced_[i]) folders.insert(naming.folder);
      lasting.push_back(std::move(unsynced_[i]));
      unsynced_.erase(unsynced_.begin() + static_cast<ptrdiff_t>(i));
    }
    for (; !lasting.empty(); lasting.pop_back()) {
      for (const Naming& naming : lasting.back()) naming.ApplyTo(naming.folder->synced_names);
    }
  }

  void Crash() {
    Sync({}, /*others_by_chance=*/true);
    unsynced_.clear();
    Recover(*root_);
    changes_left = FaultyDisk::kNever;
  }

  Status SpendRead() {
    if (reads_left == FaultyDisk::kNever || reads_left-- > 0) return Status::OK();
    return Failure("While reading", read_error);
  }

  uint64_t reads_left = FaultyDisk::kNever;
  int read_error = 0;
  int lock_error = 0;
  int folder_sync_error = 0;
  std::string forbidden;
  uint64_t room = FaultyDisk::kNever;
  uint64_t changes_left = FaultyDisk::kNever;

 private:
  void Recover(Node& node) {
    if (node.bytes.size() > node.synced_bytes) {
      const size_t intact =
          node.synced_bytes + random_.Below(node.bytes.size() - node.synced_bytes + 1);
      const size_t size = random_.Below(2) == 0 ? intact : node.bytes.size();
      node.bytes.resize(intact);
      node.bytes.resize(size);
      node.synced_bytes = size;
    }
    node.names = node.synced_names;
    for (const auto& [name, child] : node.names) Recover(*child);
  }

  Random random_;
  NodePtr root_ = NewFolder();
  std::vector<Change> unsynced_;
};

class Writer : public rocksdb::WritableFile {
 public:
  Writer(Volume& volume, NodePtr file) : volume_(volume), file_(std::move(file)) {}

  using WritableFile::Append;
  Status Append(const Slice& data) override {
    if (!volume_.Spend()) return NoPower();
    const size_t fitting = std::min<uint64_t>(data.size(), volume_.room);
    file_->bytes.append(data.data(), fitting);
    volume_.room -= fitting;
    return fitting == data.size() ? Status::OK() : NoSpace();
  }
  Status Sync() override {
    if (!volume_.Spend()) return NoPower();
    file_->synced_bytes = file_->bytes.size();
    return Status::OK();
  }
  Status Flush() override { return Status::OK(); }
  Status Close() override { return Status::OK(); }
  uint64_t GetFileSize() override { return file_->bytes.size(); }

 private:
  Volume& volume_;
  NodePtr file_;
};

class Reader : public rocksdb::RandomAccessFile {
 public:
  Reader(Volume& volume, NodePtr file) : volume_(volume), file_(std::move(file)) {}

  Status Read(uint64_t offset, size_t size, Slice* read, char* room) const override {
    Status status = volume_.SpendRead();
    if (!status.ok()) return status;
    *read = {room, file_->bytes.copy(room, size, std::min(offset, file_->bytes.size()))};
    return status;
  }

 private:
  Volume& volume_;
  NodePtr file_;
};

class OpenFolder : public rocksdb::Directory {
 public:
  OpenFolder(Volume& volume, NodePtr folder) : volume_(volume), folder_(std::move(folder)) {}

  Status Fsync() override {
    if (!volume_.Spend()) return NoPower();
    if (volume_.folder_sync_error != 0) return Failure("While fsync", volume_.folder_sync_error);
    volume_.Sync({folder_}, /*others_by_chance=*/false);
    return Status::OK();
  }

 private:
  Volume& volume_;
  NodePtr folder_;
};

}  // namespace

class FaultyDisk::MemoryEnv : public rocksdb::EnvWrapper {
 public:
  explicit MemoryEnv(uint64_t seed) : EnvWrapper(Env::Default()), volume(seed) {}

  Status NewWritableFile(const std::string& path, std::unique_ptr<rocksdb::WritableFile>* file,
                         const EnvOptions& /*options*/) override {
    const auto node = std::make_shared<Node>();
    *file = std::make_unique<Writer>(volume, node);
    return volume.Create(path, node);
  }
  Status ReopenWritableFile(const std::string& path, std::unique_ptr<rocksdb::WritableFile>* file,
                            const EnvOptions& /*options*/) override {
    return With(path, [&](const NodePtr& node) { *file = std::make_unique<Writer>(volume, node); });
  }
  // So that it fills without warning.
  Status GetFreeSpace(const std::string& /*path*/, uint64_t* /*bytes*/) override {
    return Status::NotSupported();
  }
  Status NewRandomAccessFile(const std::string& path,
                             std::unique_ptr<rocksdb::RandomAccessFile>* file,
                             const EnvOptions& /*options*/) override {
    if (Status status = volume.SpendRead(); !status.ok()) return status;
    return With(path, [&](const NodePtr& node) { *file = std::make_unique<Reader>(volume, node); });
  }
  // Only copies need it, and links here fail only when all else does.
  Status NewSequentialFile(const std::string& /*path*/,
                           std::unique_ptr<rocksdb::SequentialFile>* /*file*/,
                           const EnvOptions& /*options*/) override {
    return NoPower();
  }
  Status NewDirectory(const std::string& path, std::unique_ptr<rocksdb::Directory>* open) override {
    return With(path,
                [&](const NodePtr& node) { *open = std::make_unique<OpenFolder>(volume, node); });
  }

  Status FileExists(const std::string& path) override {
    return volume.Find(path) != nullptr ? Status::OK() : Status::NotFound();
  }
  Status IsDirectory(const std::string& path, bool* is_folder) override {
    return With(path, [&](const NodePtr& node) { *is_folder = node->is_folder; });
  }
  Status GetFileSize(const std::string& path, uint64_t* size) override {
    return With(path, [&](const NodePtr& node) { *size = node->bytes.size(); });
  }
  Status GetChildren(const std::string& path, std::vector<std::string>* names) override {
    return With(path, [&](const NodePtr& node) {
      for (const auto& [name, child] : node->names) names->push_back(name);
    });
  }

  Status CreateDirIfMissing(const std::string& path) override {
    const NodePtr node = volume.Find(path);
    if (node == nullptr) return volume.Create(path, NewFolder());
    return node->is_folder ? Status::OK() : Status::IOError("File exists");
  }
  Status DeleteFile(const std::string& path) override { return Delete(path, false); }
  Status DeleteDir(const std::string& path) override { return Delete(path, true); }
  Status RenameFile(const std::string& from, const std::string& to) override {
    const NodePtr node = volume.Find(from);
    const NodePtr replaced = volume.Find(to);
    if (node == nullptr) return NoEntry();
    if (replaced && !replaced->names.empty()) return Status::IOError("Directory not empty");
    return volume.Make({volume.NameAs(from, nullptr), volume.NameAs(to, node)});
  }
  Status LinkFile(const std::string& from, const std::string& to) override {
    const NodePtr node = volume.Find(from);
    return node && !volume.Find(to) ? volume.Make({volume.NameAs(to, node)}) : NoEntry();
  }

  Status LockFile(const std::string& path, rocksdb::FileLock** lock) override {
    if (volume.lock_error != 0) return Failure("While lock file", volume.lock_error);
    if (locks.contains(path)) return Failure("While lock file", EAGAIN);
    *lock = locks[path] = new rocksdb::FileLock;
    return Status::OK();
  }
  Status UnlockFile(rocksdb::FileLock* lock) override {
    std::erase_if(locks, [&](const auto& held) { return held.second == lock; });
    delete lock;
    return Status::OK();
  }

  Volume volume;
  std::map<std::string, rocksdb::FileLock*> locks;

 private:
  template <typename Use>
  Status With(const std::string& path, const Use& use) const {
    if (!volume.forbidden.empty() && path.starts_with(volume.forbidden)) {
      return Failure("While opening", EACCES);
    }
    const NodePtr node = volume.Find(path);
    if (node == nullptr) return NoEntry();
    use(node);
    return Status::OK();
  }

  Status Delete(const std::string& path, bool is_folder) {
    const NodePtr node = volume.Find(path);
    if (node == nullptr || node->is_folder != is_folder || !node->names.empty()) return NoEntry();
    return volume.Make({volume.NameAs(path, nullptr)});
  }
};

FaultyDisk::FaultyDisk(uint64_t seed) : env_(std::make_unique<MemoryEnv>(seed)) {}
FaultyDisk::~FaultyDisk() = default;

rocksdb::Env* FaultyDisk::env() { return env_.get(); }
void FaultyDisk::FillAfter(uint64_t bytes) { env_->volume.room = bytes; }
void FaultyDisk::CutPowerAfter(uint64_t changes) { env_->volume.changes_left = changes; }
bool FaultyDisk::has_power() const { return env_->volume.changes_left > 0; }

void FaultyDisk::FailReadAfter(uint64_t reads, int error) {
  env_->volume.reads_left = reads;
  env_->volume.read_error = error;
}

bool FaultyDisk::read_will_fail() const { return env_->volume.reads_left != kNever; }
void FaultyDisk::Forbid(const Path& path) { env_->volume.forbidden = path; }
void FaultyDisk::FailLocksWith(int error) { env_->volume.lock_error = error; }
void FaultyDisk::FailFolderSyncsWith(int error) { env_->volume.folder_sync_error = error; }

void FaultyDisk::Crash() {
  env_->volume.Crash();
  env_->locks.clear();
}

std::vector<Path> FaultyDisk::Files(const Path& folder) const {
  const NodePtr node = env_->volume.Find(folder);
  if (node == nullptr) return {};
  if (!node->is_folder) return {folder};
  std::vector<Path> files;
  for (const auto& [name, child] : node->names) {
    for (Path& file : Files(folder / name)) files.push_back(std::move(file));
  }
  return files;
}

std::string& FaultyDisk::Bytes(const Path& file) {
  const NodePtr node = env_->volume.Find(file);
  if (node == nullptr) Fail("there is no file {}", file.native());
  return node->bytes;
}

}  // namespace rowhouse
