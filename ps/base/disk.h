// Writing files so that a crash or a full disk never leaves half of one. The disk is an interface
// so that tests can fail it at any point.
#ifndef PS_BASE_DISK_H_
#define PS_BASE_DISK_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace rowhouse {

using Path = std::filesystem::path;

class FileWriter {
 public:
  virtual ~FileWriter() = default;

  // Buffered, so small pieces are cheap.
  virtual void Append(std::string_view bytes) = 0;

  // Returns once the bytes are durable. A file that is destroyed unclosed may lack some.
  virtual void Close() = 0;
};

// Every failure is an Error that names the path; an InputError where the path itself is at fault.
class Disk {
 public:
  virtual ~Disk() = default;

  // Makes the folder and its parents, where they are missing.
  virtual void MakeFolder(const Path& folder) = 0;

  virtual std::unique_ptr<FileWriter> Create(const Path& file) = 0;

  // Durably puts a file or folder in the place of `to`, in one step. What was there is removed.
  virtual void Replace(const Path& from, const Path& to) = 0;

  // Removes a file or a whole folder, if it can.
  virtual void Remove(const Path& path) noexcept = 0;
};

Disk& SystemDisk();

// Where temporary files go: $TMPDIR, or /tmp.
Path TemporaryRoot();

// Whether anything has that name, even a broken link. False where the path cannot be examined.
bool PathExists(const Path& path);

// A hidden name beside `destination` under which to build a file or folder. What is there is
// removed on destruction, unless it was published; what a killed process of this machine left for
// the same destination is removed on construction. Errors name the destination.
class Staged {
 public:
  Staged(Disk& disk, Path destination);
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged() { disk_.Remove(path_); }

  const Path& path() const { return path_; }
  void Publish() { disk_.Replace(path_, destination_); }

 private:
  Disk& disk_;
  Path destination_;
  Path path_;
};

// Creates, writes and closes a file, in place: for files inside a staged folder.
void WriteFile(Disk& disk, const Path& file, std::string_view bytes);

// Write, sync, rename: a reader sees the old file or the whole new one.
void PublishFile(Disk& disk, const Path& file, std::string_view bytes);

// Throws now what publishing at `destination` would throw after long work.
void CheckWritable(Disk& disk, const Path& destination);

// The whole of a file. Throws InputError if it cannot be read or has more than `most_bytes`.
std::string ReadFile(const Path& file, size_t most_bytes);

}  // namespace rowhouse

#endif  // PS_BASE_DISK_H_
