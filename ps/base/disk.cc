#include "ps/base/disk.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "ps/base/descriptor.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

// The name under which a file or folder is built: ".NAME.PID.partial". The id is the thread's, so
// that two jobs in one process keep apart as two processes do.
struct StagedName {
  static constexpr std::string_view kSuffix = ".partial";

  static std::optional<StagedName> Parse(std::string_view text) {
    if (!text.starts_with('.') || !text.ends_with(kSuffix)) return std::nullopt;
    text.remove_suffix(kSuffix.size());
    const size_t dot = text.find_last_not_of("0123456789");
    if (dot == 0 || dot >= text.size() - 1 || text[dot] != '.') return std::nullopt;
    return StagedName{std::string(text.substr(1, dot - 1)), std::string(text.substr(dot + 1))};
  }

  std::string ToString() const { return fmt::format(".{}.{}{}", name, pid, kSuffix); }

  std::string name;
  std::string pid;
};

// The path as it will be once published, which is how the user knows it.
Path AsPublished(const Path& path) {
  Path published;
  for (const Path& part : path) {
    const std::optional<StagedName> staged = StagedName::Parse(part.native());
    published /= staged ? Path(staged->name) : part;
  }
  return published;
}

// True of a zombie too, which has no executable, and which a container may never reap.
bool HasEnded(std::string_view pid) {
  return access(fmt::format("/proc/{}/exe", pid).c_str(), F_OK) != 0 && errno == ENOENT;
}

// The staged files of each folder. A large folder is listed once for many calls, or saving N epochs
// into one would take time quadratic in N.
class StageFinder {
 public:
  std::vector<Path> StagesIn(const Path& folder) {
    constexpr size_t kEntriesForACall = 16;
    const std::lock_guard lock(mutex_);
    Listing& listing = listings_[folder];
    if (listing.entries_to_pay_for < kEntriesForACall) {
      listing = {};
      std::error_code left_to_the_writer;
      for (const auto& entry : std::filesystem::directory_iterator(folder, left_to_the_writer)) {
        ++listing.entries_to_pay_for;
        if (StagedName::Parse(entry.path().filename().native())) listing.stages.push_back(entry);
      }
    }
    listing.entries_to_pay_for -= std::min(listing.entries_to_pay_for, kEntriesForACall);
    return listing.stages;
  }

 private:
  struct Listing {
    std::vector<Path> stages;
    // Each call takes some off, and the folder is listed again when they run out.
    size_t entries_to_pay_for = 0;
  };

  std::mutex mutex_;
  std::map<Path, Listing> listings_;
};

void RemoveAbandonedStages(Disk& disk, const Path& destination) {
  static StageFinder finder;
  const Path folder = destination.has_parent_path() ? destination.parent_path() : ".";
  for (const Path& stage : finder.StagesIn(folder)) {
    const std::optional<StagedName> staged = StagedName::Parse(stage.filename().native());
    if (staged->name == destination.filename() && HasEnded(staged->pid)) disk.Remove(stage);
  }
}

[[noreturn]] void FailTo(std::string_view verb, const Path& path, int code = errno) {
  const std::string text = fmt::format("{}: cannot {}: {}", AsPublished(path).string(), verb,
                                       std::generic_category().message(code));
  for (const int wrong_path : {ENOENT, ENOTDIR, EISDIR, EEXIST, EACCES, EROFS, ENAMETOOLONG}) {
    if (code == wrong_path) Fail<InputError>("{}; choose another path", text);
  }
  throw Error(text);
}

void SyncFolder(const Path& folder) {
  const Descriptor file(open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC));
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  if (!file.valid() || (fsync(file.get()) != 0 && errno != EINVAL)) FailTo("sync", folder);
}

class PosixWriter : public FileWriter {
 public:
  explicit PosixWriter(const Path& path)
      : path_(path), file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (!file_.valid()) FailTo("create", path_);
  }

  void Append(std::string_view bytes) override {
    if (buffer_.size() + bytes.size() < kBufferBytes) {
      buffer_ += bytes;
      return;
    }
    Flush();
    Write(bytes);
  }

  void Close() override {
    Flush();
    if (fsync(file_.get()) != 0) FailTo("sync", path_);
    file_ = Descriptor();
  }

 private:
  static constexpr size_t kBufferBytes = 1 << 18;

  void Flush() {
    Write(buffer_);
    buffer_.clear();
  }

  void Write(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) FailTo("write", path_);
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  Path path_;
  Descriptor file_;
  std::string buffer_;
};

class PosixDisk : public Disk {
 public:
  void MakeFolder(const Path& folder) override {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) FailTo("make the folder", folder, error.value());
  }

  std::unique_ptr<FileWriter> Create(const Path& file) override {
    return std::make_unique<PosixWriter>(file);
  }

  void Replace(const Path& from, const Path& to) override {
    if (std::filesystem::is_directory(from)) SyncFolder(from);
    if (std::rename(from.c_str(), to.c_str()) != 0) {
      if (errno != ENOTEMPTY && errno != EEXIST) FailTo("replace", to);
      ReplaceFullFolder(from, to);
    }
    SyncFolder(to.parent_path());
  }

  void Remove(const Path& path) noexcept override {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

 private:
  void ReplaceFullFolder(const Path& from, const Path& to) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0) {
      Remove(from);
      return;
    }
    // The file system cannot swap. For a moment the old folder is only under another name.
    const Path old = from.string() + ".old";
    if (std::rename(to.c_str(), old.c_str()) != 0) FailTo("replace", to);
    if (std::rename(from.c_str(), to.c_str()) != 0) FailTo("replace", to);
    Remove(old);
  }
};

}  // namespace

Disk& SystemDisk() {
  static PosixDisk disk;
  return disk;
}

Path TemporaryRoot() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

bool PathExists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

Staged::Staged(Disk& disk, Path destination) : disk_(disk), destination_(std::move(destination)) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  path_ = destination_.parent_path() /
          StagedName{destination_.filename(), std::to_string(syscall(SYS_gettid))}.ToString();
  disk_.Remove(path_);
  RemoveAbandonedStages(disk_, destination_);
}

void WriteFile(Disk& disk, const Path& file, std::string_view bytes) {
  const std::unique_ptr<FileWriter> writer = disk.Create(file);
  writer->Append(bytes);
  writer->Close();
}

void PublishFile(Disk& disk, const Path& file, std::string_view bytes) {
  Staged staged(disk, file);
  WriteFile(disk, staged.path(), bytes);
  staged.Publish();
}

void CheckWritable(Disk& disk, const Path& destination) {
  const Staged trial(disk, destination);
  disk.Create(trial.path());
}

std::string ReadFile(const Path& file, size_t most_bytes) {
  const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input.valid()) Fail<InputError>("{}: cannot open: {}", file.string(), LastSystemError());
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (const ssize_t got = read(input.get(), piece.data(), piece.size())) {
    ThrowIfInterrupted();
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) Fail<InputError>("{}: cannot read: {}", file.string(), LastSystemError());
    bytes.append(piece.data(), got);
    if (bytes.size() > most_bytes) {
      Fail<InputError>(
          "{}: over {} bytes, the most that such a file may have; is it the right one?",
          file.string(), most_bytes);
    }
  }
  return bytes;
}

}  // namespace rowhouse
