#include "ps/disk/file_system.h"

#include <rocksdb/env.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"

namespace rowhouse {
namespace {

// RocksDB says "IO error: While doing this: /the/path: the reason". Only the reason is kept.
std::string ReasonOf(const rocksdb::Status& status) {
  // It gives no reason for a folder that cannot be listed.
  if (status.IsNotFound()) return "it is missing, or permission is denied";
  const std::string text = status.ToString();
  const size_t colon = text.rfind(": ");
  return colon == std::string::npos ? text : text.substr(colon + 2);
}

// A status keeps its errno only as text.
bool HasErrno(const rocksdb::Status& status, int code) {
  return ReasonOf(status) == std::generic_category().message(code);
}

void Check(const rocksdb::Status& status, std::string_view verb, const Path& path) {
  if (!status.ok()) Fail("cannot {} {}: {}", verb, path.native(), ReasonOf(status));
}

void CheckRead(const rocksdb::Status& status, const Path& file) {
  if (status.IsCorruption()) Fail<DamageError>("{} is damaged", file.native());
  if (status.IsPathNotFound()) Fail<DamageError>("{} is missing", file.native());
  Check(status, "read", file);
}

// Writing over a file would also change the snapshots that link to it.
void CheckAbsent(FileSystem files, const Path& file) {
  if (files.Exists(file)) Fail("cannot write {}: it exists", file.native());
}

rocksdb::Options TableOptions(rocksdb::Env* env, bool aligned = false) {
  static const auto make = [](bool block_align) {
    rocksdb::BlockBasedTableOptions table;
    table.no_block_cache = true;
    table.checksum = rocksdb::kXXH3;
    table.format_version = 5;
    table.block_align = block_align;
    rocksdb::Options options;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options.compression = rocksdb::kNoCompression;
    options.db_host_id.clear();
    return options;
  };
  static const std::array usual{make(false), make(true)};
  rocksdb::Options options = usual[aligned ? 1 : 0];
  options.env = env;
  return options;
}

}  // namespace

FileSystem::FileSystem(rocksdb::Env* env) : env_(env != nullptr ? env : rocksdb::Env::Default()) {}

// Env::FileExists would also deny a path that we may not look at.
bool FileSystem::Exists(const Path& path) const {
  uint64_t bytes = 0;
  const rocksdb::Status status = env_->GetFileSize(path, &bytes);
  if (status.IsPathNotFound() || HasErrno(status, ENOTDIR)) return false;
  Check(status, "look at", path);
  return true;
}

bool FileSystem::IsFolder(const Path& path) const {
  bool is_folder = false;
  if (Exists(path)) Check(env_->IsDirectory(path, &is_folder), "open", path);
  return is_folder;
}

uint64_t FileSystem::Size(const Path& file) const {
  uint64_t bytes = 0;
  CheckRead(env_->GetFileSize(file, &bytes), file);
  return bytes;
}

std::vector<uint8_t> FileSystem::Read(const Path& file) const {
  std::vector<uint8_t> bytes(Size(file));
  if (bytes.empty()) return bytes;  // RocksDB takes a read of nothing for an error.
  std::unique_ptr<rocksdb::RandomAccessFile> reader;
  CheckRead(env_->NewRandomAccessFile(file, &reader, {}), file);
  rocksdb::Slice read;
  CheckRead(reader->Read(0, bytes.size(), &read, reinterpret_cast<char*>(bytes.data())), file);
  bytes.resize(read.size());
  return bytes;
}

std::optional<uint64_t> FileSystem::FreeBytes(const Path& folder) const {
  uint64_t bytes = 0;
  return env_->GetFreeSpace(folder, &bytes).ok() ? std::optional(bytes) : std::nullopt;
}

void FileSystem::SyncFile(const Path& file) const {
  std::unique_ptr<rocksdb::WritableFile> writer;
  Check(env_->ReopenWritableFile(file, &writer, {}), "open", file);
  Check(writer->Sync(), "sync", file);
}

std::vector<std::string> FileSystem::List(const Path& folder) const {
  std::vector<std::string> names;
  Check(env_->GetChildren(folder, &names), "list", folder);
  std::ranges::sort(names);
  return names;
}

void FileSystem::MakeLastingFolder(const Path& folder) const {
  if (IsFolder(folder)) return;
  const Path parent = folder.has_parent_path() ? folder.parent_path() : ".";
  if (parent != folder) MakeLastingFolder(parent);
  MakeFolder(folder);
  SyncFolder(parent);
}

void FileSystem::MakeFolder(const Path& folder) const {
  Check(env_->CreateDirIfMissing(folder), "make the folder", folder);
}

void FileSystem::SyncFolder(const Path& folder) const {
  std::unique_ptr<rocksdb::Directory> directory;
  Check(env_->NewDirectory(folder, &directory), "open", folder);
  const rocksdb::Status status = directory->Fsync();
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  if (!HasErrno(status, EINVAL)) Check(status, "sync", folder);
}

void FileSystem::Rename(const Path& from, const Path& to) const {
  Check(env_->RenameFile(from, to), "rename", from);
}

void FileSystem::Copy(const Path& from, const Path& to) const {
  constexpr size_t kPieceBytes = 1 << 20;
  CheckAbsent(*this, to);
  std::unique_ptr<rocksdb::SequentialFile> source;
  std::unique_ptr<rocksdb::WritableFile> copy;
  Check(env_->NewSequentialFile(from, &source, {}), "read", from);
  Check(env_->NewWritableFile(to, &copy, {}), "write", to);
  std::string room(kPieceBytes, '\0');
  rocksdb::Slice piece;
  do {
    Check(source->Read(room.size(), &piece, room.data()), "read", from);
    Check(copy->Append(piece), "write", to);
  } while (!piece.empty());
  Check(copy->Sync(), "write", to);
  Check(copy->Close(), "write", to);
}

void FileSystem::Link(const Path& from, const Path& to) const {
  if (!env_->LinkFile(from, to).ok()) Copy(from, to);
}

// Unlinking comes first, so a symbolic link is never followed.
void FileSystem::Remove(const Path& path) const {
  std::vector<std::string> names;
  if (env_->DeleteFile(path).ok() || !env_->GetChildren(path, &names).ok()) return;
  for (const std::string& name : names) Remove(path / name);
  env_->DeleteDir(path).PermitUncheckedError();
}

FileSystem::Lock FileSystem::TryLock(const Path& file) const {
  rocksdb::FileLock* lock = nullptr;
  const rocksdb::Status status = env_->LockFile(file, &lock);
  // Only its text tells a lock that is held from one that cannot be had.
  const std::string text = status.ToString();
  if (text.starts_with("IO error: lock hold by")) return nullptr;
  if (text.starts_with("IO error: While lock file")) {
    if (HasErrno(status, EAGAIN) || HasErrno(status, EACCES)) return nullptr;
    Fail("cannot lock {}: {}; mount its file system with locks, or give another folder",
         file.native(), ReasonOf(status));
  }
  Check(status, "lock", file);
  return {lock,
          [env = env_](rocksdb::FileLock* own) { env->UnlockFile(own).PermitUncheckedError(); }};
}

AppendFile::AppendFile(FileSystem files, Path file) : file_(std::move(file)) {
  rocksdb::EnvOptions writing;
  writing.use_mmap_writes = false;
  Check(files.env()->NewWritableFile(file_, &writer_, writing), "write", file_);
}

AppendFile::~AppendFile() = default;

void AppendFile::Append(std::string_view bytes) { Check(writer_->Append(bytes), "write", file_); }
void AppendFile::Sync() { Check(writer_->Sync(), "sync", file_); }

SstWriter::SstWriter(FileSystem files, Path file, Options options) : file_(std::move(file)) {
  CheckAbsent(files, file_);
  rocksdb::EnvOptions writing;
  // The disk works while the file grows, rather than all at the final sync.
  writing.bytes_per_sync = 4 << 20;
  writing.use_direct_writes = options.direct;
  writer_ =
      std::make_unique<rocksdb::SstFileWriter>(writing, TableOptions(files.env(), options.aligned));
  Check(writer_->Open(file_), "write", file_);
}

SstWriter::~SstWriter() = default;

void SstWriter::Put(std::string_view key, std::string_view value) {
  Check(writer_->Put(key, value), "write", file_);
}

uint64_t SstWriter::Finish() {
  rocksdb::ExternalSstFileInfo info;
  Check(writer_->Finish(&info), "write", file_);
  return info.file_size;
}

struct SstReader::Cursor {
  explicit Cursor(rocksdb::Env* env) : reader(TableOptions(env)) {}

  rocksdb::SstFileReader reader;
  // The iterator refers to them.
  rocksdb::ReadOptions options;
  std::unique_ptr<rocksdb::Iterator> iterator;
};

SstReader::SstReader(FileSystem files, Path file)
    : file_(std::move(file)), cursor_(std::make_unique<Cursor>(files.env())) {
  CheckRead(cursor_->reader.Open(file_), file_);
}

SstReader::~SstReader() = default;

std::optional<SstReader::Entry> SstReader::Next() {
  std::unique_ptr<rocksdb::Iterator>& iterator = cursor_->iterator;
  if (iterator == nullptr) {
    iterator.reset(cursor_->reader.NewIterator(cursor_->options));
    iterator->SeekToFirst();
  } else {
    iterator->Next();
  }
  CheckRead(iterator->status(), file_);
  if (!iterator->Valid()) return std::nullopt;
  return Entry{iterator->key().ToStringView(), iterator->value().ToStringView()};
}

}  // namespace rowhouse
