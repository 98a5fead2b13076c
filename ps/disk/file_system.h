// Files and folders through a RocksDB Env, with exceptions for its statuses.
#ifndef PS_DISK_FILE_SYSTEM_H_
#define PS_DISK_FILE_SYSTEM_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"

namespace rocksdb {
class Env;
class FileLock;
class SstFileWriter;
class WritableFile;
}  // namespace rocksdb

namespace rowhouse {

// A cheap handle, for any thread. Each failure is an Error that names the path.
class FileSystem {
 public:
  using Lock = std::unique_ptr<rocksdb::FileLock, std::function<void(rocksdb::FileLock*)>>;

  // Null stands for the real one.
  explicit FileSystem(rocksdb::Env* env = nullptr);

  bool Exists(const Path& path) const;
  bool IsFolder(const Path& path) const;
  // Throws DamageError if the file is missing.
  uint64_t Size(const Path& file) const;
  // The whole of a file. Throws as Size does.
  std::vector<uint8_t> Read(const Path& file) const;
  // Nothing if the file system does not tell.
  std::optional<uint64_t> FreeBytes(const Path& folder) const;
  // The names in the folder, sorted.
  std::vector<std::string> List(const Path& folder) const;

  // Makes the folder and its parents, durably, where they are missing.
  void MakeLastingFolder(const Path& folder) const;
  void MakeFolder(const Path& folder) const;
  // Makes the folder's list of names durable.
  void SyncFolder(const Path& folder) const;
  void SyncFile(const Path& file) const;
  void Rename(const Path& from, const Path& to) const;
  // Synced.
  void Copy(const Path& from, const Path& to) const;
  // A hard link or, where the file system has none, a copy.
  void Link(const Path& from, const Path& to) const;
  // Removes a file or a whole folder, if it can.
  void Remove(const Path& path) const;

  // Null if another has the lock. It ends with its process at the latest.
  Lock TryLock(const Path& file) const;

  rocksdb::Env* env() const { return env_; }

 private:
  rocksdb::Env* env_;
};

// Writes a file without a buffer: what Append has taken outlasts the process.
class AppendFile {
 public:
  // It takes the place of any file of that name.
  AppendFile(FileSystem files, Path file);
  ~AppendFile();

  void Append(std::string_view bytes);
  void Sync();

 private:
  Path file_;
  std::unique_ptr<rocksdb::WritableFile> writer_;
};

// Writes one of RocksDB's table files, which holds one entry or more.
class SstWriter {
 public:
  struct Options {
    // Each block starts at a multiple of 4 KB.
    bool aligned;
    // It bypasses the page cache.
    bool direct;
  };

  SstWriter(FileSystem files, Path file, Options options = {});
  ~SstWriter();

  // Keys must ascend.
  void Put(std::string_view key, std::string_view value);
  // Syncs the file, and returns its size.
  uint64_t Finish();

 private:
  Path file_;
  std::unique_ptr<rocksdb::SstFileWriter> writer_;
};

// Reads such a file from start to end, verifying the checksum of each block. Throws DamageError if
// one fails, or the file is missing or cut short.
class SstReader {
 public:
  struct Entry {
    std::string_view key;
    std::string_view value;
  };

  SstReader(FileSystem files, Path file);
  ~SstReader();

  // Valid until the next call.
  std::optional<Entry> Next();

 private:
  struct Cursor;

  Path file_;
  std::unique_ptr<Cursor> cursor_;
};

}  // namespace rowhouse

#endif  // PS_DISK_FILE_SYSTEM_H_
