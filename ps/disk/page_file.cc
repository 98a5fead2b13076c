#include "ps/disk/page_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/disk/damage.h"

namespace rowhouse {

char* PageBuffer::Room(size_t bytes) {
  if (bytes <= bytes_) return data_.get();
  data_.reset(static_cast<char*>(std::aligned_alloc(PageLayout::kAlignment, bytes)));
  bytes_ = data_ != nullptr ? bytes : 0;
  if (data_ == nullptr) throw std::bad_alloc();
  return data_.get();
}

PageFile::PageFile(Path path, PageLayout layout, Facts facts)
    : path_(std::move(path)), layout_(layout), facts_(facts) {
  Open(/*direct=*/false);
}

PageFile::PageFile(Path path, PageLayout layout, Facts facts, std::shared_ptr<FileCommons> commons,
                   std::optional<FileIndex> index, double bits_for_a_key)
    : path_(std::move(path)),
      layout_(layout),
      facts_(facts),
      commons_(std::move(commons)),
      index_(std::move(index)) {
  try {
    Open(commons_->folder->takes_direct_io());
    if (!index_) index_ = MakeIndex(bits_for_a_key);
  } catch (...) {
    FileSystem().Remove(path_);
    throw;
  }
  commons_->index_bytes += index_->bytes();
  commons_->entries += facts_.entries;
}

PageFile::~PageFile() {
  if (commons_ == nullptr || !index_) return;
  commons_->index_bytes -= index_->bytes();
  commons_->entries -= facts_.entries;
  unlink(path_.c_str());
}

void PageFile::Open(bool direct) {
  file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC | (direct ? O_DIRECT : 0)));
  if (file_.valid()) return;
  const int code = errno;
  if (code == ENOENT) Fail<DamageError>("{} is missing", path_.native());
  Fail("cannot read {}: {}{}", path_.native(), LastSystemError(),
       code == EMFILE ? "; raise `ulimit -n`" : "");
}

FileIndex PageFile::MakeIndex(double bits_for_a_key) const {
  const size_t at_a_time = (4 << 20) / layout_.bytes() + 1;
  FileIndex index(bits_for_a_key);
  PageBuffer buffer;
  char* const room = buffer.Room(at_a_time * layout_.bytes());
  for (uint64_t number = 0; number < facts_.pages; ++number) {
    if (number % at_a_time == 0) Read(number, std::min(at_a_time, facts_.pages - number), room);
    for (bool first = true;
         const Key key : layout_.Keys(room + number % at_a_time * layout_.bytes()))
      index.Add(PositionOf(key), std::exchange(first, false));
  }
  index.Finish();
  return index;
}

void PageFile::Read(uint64_t first_page, size_t pages, char* room) const {
  const size_t bytes = pages * layout_.bytes();
  for (size_t done = 0; done < bytes;) {
    const ssize_t got = pread(file_.get(), room + done, bytes - done,
                              static_cast<off_t>(first_page * layout_.bytes() + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) Fail("cannot read {}: {}", path_.native(), LastSystemError());
    if (got == 0 || got % PageLayout::kAlignment != 0)
      Fail<DamageError>("{} is damaged: it is cut short", path_.native());
    done += got;
  }
  for (size_t i = 0; i < pages; ++i) Check(first_page + i, room + i * layout_.bytes());
}

void PageFile::Check(uint64_t number, const char* page) const {
  if (!layout_.IsWhole(page, facts_.id, number))
    Fail<DamageError>("{} is damaged at byte {}", path_.native(), number * layout_.bytes());
}

PageFileWriter::PageFileWriter(std::shared_ptr<FileCommons> commons, PageLayout layout,
                               double bits_for_a_key)
    : commons_(std::move(commons)),
      layout_(layout),
      path_(commons_->folder->NewPath()),
      facts_{.id = UniqueNumber()},
      index_(bits_for_a_key),
      page_(layout.bytes()) {}

PageFileWriter::~PageFileWriter() {
  writer_.reset();
  if (!path_.empty()) unlink(path_.c_str());
}

void PageFileWriter::Add(Key key, const float* record) {
  if (layout_.Keys(page_.data()).size() == layout_.capacity()) WritePage();
  index_.Add(PositionOf(key), /*starts_page=*/layout_.Keys(page_.data()).empty());
  layout_.Append(page_.data(), key, record);
  ++facts_.entries;
  facts_.erasures += record == nullptr ? 1 : 0;
}

void PageFileWriter::WritePage() {
  if (!writer_)
    writer_.emplace(
        FileSystem(), path_,
        SstWriter::Options{.aligned = true, .direct = commons_->folder->takes_direct_io()});
  writer_->Put(AsBytes(std::array{__builtin_bswap64(facts_.pages)}),
               layout_.Seal(page_.data(), facts_.id, facts_.pages));
  ++facts_.pages;
  std::ranges::fill(page_, 0);
}

std::shared_ptr<const PageFile> PageFileWriter::Finish() {
  if (facts_.entries == 0) return nullptr;
  WritePage();
  facts_.bytes = writer_.value().Finish();
  index_.Finish();
  auto file = std::make_shared<PageFile>(std::exchange(path_, {}), layout_, facts_, commons_,
                                         std::move(index_), 0);
  // Read a page back, so that a RocksDB with another block layout fails here and loses no row.
  PageBuffer last;
  file->Read(facts_.pages - 1, 1, last.Room(layout_.bytes()));
  return file;
}

}  // namespace rowhouse
