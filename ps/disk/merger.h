#ifndef PS_DISK_MERGER_H_
#define PS_DISK_MERGER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ps/disk/page_file.h"

namespace rowhouse {

// The partitions [first, end) of a file. What it has of others has been merged into other files.
struct FileSlice {
  std::shared_ptr<const PageFile> file;
  uint32_t first = 0;
  uint32_t end = kPartitions;
};

// Reads slices side by side, and gives each key's newest entry, in the order of a scan.
class Merger {
 public:
  // The slices come oldest first. It gives the positions in [from, end), and reads about so many
  // bytes of a file at a time, once it is under way.
  Merger(std::span<const FileSlice> slices, Position from, Position end,
         size_t read_bytes = 1 << 20);

  bool done() const { return heads_.empty(); }
  Position position() const { return heads_.front().position; }
  Key key() const { return heads_.front().cursor->key(); }
  // Null for an erasure. It lasts until Next.
  const float* record() const { return heads_.front().cursor->record(); }
  void Next();

 private:
  class Cursor {
   public:
    Cursor(const FileSlice& slice, Position from, Position end, size_t read_bytes);

    Key key() const { return keys_[entry_]; }
    const float* record() const { return file_->layout().Record(page_, entry_); }
    // To its next entry, and at first to its first. False at the end.
    bool Advance(Position& position);

   private:
    bool TurnPage();

    std::shared_ptr<const PageFile> file_;
    Position from_;
    Position end_;
    uint64_t next_page_ = 0;
    uint64_t end_page_;
    size_t most_pages_;
    size_t pages_to_read_ = 8;
    PageBuffer buffer_;
    // Of those read, after `page_`.
    size_t pages_left_ = 0;
    const char* page_ = nullptr;
    std::span<const Key> keys_;
    size_t entry_ = 0;
  };

  struct Head {
    // Of two with one key, the newer comes first.
    bool operator<(const Head& other) const {
      return position != other.position ? position < other.position : cursor > other.cursor;
    }

    Position position;
    Cursor* cursor;
  };

  void AdvanceFirst();

  std::vector<Cursor> cursors_;
  std::vector<Head> heads_;
};

}  // namespace rowhouse

#endif  // PS_DISK_MERGER_H_
