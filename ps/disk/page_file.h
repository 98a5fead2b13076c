// A file of pages, in the order of a scan. Once written it never changes, so snapshots share it.
#ifndef PS_DISK_PAGE_FILE_H_
#define PS_DISK_PAGE_FILE_H_

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "ps/base/descriptor.h"
#include "ps/disk/file_index.h"
#include "ps/disk/file_system.h"
#include "ps/disk/page.h"
#include "ps/disk/tier_folder.h"

namespace rowhouse {

// What the files of one tier share.
struct FileCommons {
  std::shared_ptr<TierFolder> folder;
  // What their indexes may take, and do take.
  uint64_t index_budget = 0;
  std::atomic<uint64_t> index_bytes = 0;
  // In all files, with the old copies and the erasures.
  std::atomic<uint64_t> entries = 0;
};

// Memory that direct I/O can read into.
class PageBuffer {
 public:
  // What it held is lost.
  char* Room(size_t bytes);

 private:
  std::unique_ptr<char, decltype(&std::free)> data_{nullptr, std::free};
  size_t bytes_ = 0;
};

// For any number of threads. Reading throws DamageError at damage, and Error at any other failure.
class PageFile {
 public:
  struct Facts {
    uint64_t id = 0;
    uint64_t bytes = 0;
    uint64_t pages = 0;
    // Records and erasures together, and the erasures.
    uint64_t entries = 0;
    uint64_t erasures = 0;
  };

  // Of a snapshot, to be read from start to end.
  PageFile(Path path, PageLayout layout, Facts facts);
  // Of a tier. It is removed with this object. Without an index, it is read to make one.
  PageFile(Path path, PageLayout layout, Facts facts, std::shared_ptr<FileCommons> commons,
           std::optional<FileIndex> index, double bits_for_a_key);
  PageFile(const PageFile&) = delete;
  PageFile& operator=(const PageFile&) = delete;
  ~PageFile();

  const Path& path() const { return path_; }
  const PageLayout& layout() const { return layout_; }
  const Facts& facts() const { return facts_; }
  int descriptor() const { return file_.get(); }
  // Null in a snapshot.
  const FileIndex* index() const { return index_ ? &*index_ : nullptr; }

  // Reads and checks them.
  void Read(uint64_t first_page, size_t pages, char* room) const;
  void Check(uint64_t number, const char* page) const;

 private:
  void Open(bool direct);
  FileIndex MakeIndex(double bits_for_a_key) const;

  const Path path_;
  const PageLayout layout_;
  const Facts facts_;
  const std::shared_ptr<FileCommons> commons_;
  Descriptor file_;
  std::optional<FileIndex> index_;
};

// Writes a tier's file. Unless it is finished, it leaves nothing behind.
class PageFileWriter {
 public:
  PageFileWriter(std::shared_ptr<FileCommons> commons, PageLayout layout, double bits_for_a_key);
  PageFileWriter(const PageFileWriter&) = delete;
  PageFileWriter& operator=(const PageFileWriter&) = delete;
  ~PageFileWriter();

  // In the order of a scan. The record is null for an erasure.
  void Add(Key key, const float* record);
  uint64_t bytes() const { return facts_.pages * layout_.bytes(); }
  // Syncs it. Null if nothing was added.
  std::shared_ptr<const PageFile> Finish();

 private:
  void WritePage();

  const std::shared_ptr<FileCommons> commons_;
  const PageLayout layout_;
  Path path_;
  PageFile::Facts facts_;
  FileIndex index_;
  std::vector<char> page_;
  std::optional<SstWriter> writer_;
};

}  // namespace rowhouse

#endif  // PS_DISK_PAGE_FILE_H_
