#include "ps/disk/merger.h"

#include <algorithm>
#include <utility>

namespace rowhouse {

Merger::Cursor::Cursor(const FileSlice& slice, Position from, Position end, size_t read_bytes)
    : file_(slice.file),
      from_(std::max(from, PositionAt(slice.first))),
      end_(std::min(end, PositionAt(slice.end))),
      end_page_(from_ < end_ ? file_->facts().pages : 0),
      most_pages_(read_bytes / file_->layout().bytes() + 1) {
  if (file_->index() == nullptr || from_ >= end_) return;
  next_page_ = file_->index()->PageOf(from_);
  end_page_ = file_->index()->PageOf(end_ - 1) + 1;
}

bool Merger::Cursor::TurnPage() {
  const PageLayout& layout = file_->layout();
  if (pages_left_ > 0) {
    --pages_left_;
    page_ += layout.bytes();
  } else {
    const size_t pages = std::min({pages_to_read_, most_pages_, end_page_ - next_page_});
    if (pages == 0) return false;
    char* room = buffer_.Room(pages * layout.bytes());
    file_->Read(next_page_, pages, room);
    page_ = room;
    next_page_ += pages;
    pages_left_ = pages - 1;
    pages_to_read_ = 4 * pages;
  }
  keys_ = layout.Keys(page_);
  entry_ = 0;
  return true;
}

bool Merger::Cursor::Advance(Position& position) {
  do {
    if (++entry_ >= keys_.size() && !TurnPage()) return false;
    position = PositionOf(key());
  } while (position < from_);
  return position < end_;
}

Merger::Merger(std::span<const FileSlice> slices, Position from, Position end, size_t read_bytes) {
  cursors_.reserve(slices.size());
  for (const FileSlice& slice : slices) {
    Head head{0, &cursors_.emplace_back(slice, from, end, read_bytes)};
    if (head.cursor->Advance(head.position)) heads_.push_back(head);
  }
  std::sort(heads_.begin(), heads_.end());
}

// The heads are kept sorted. There are few, and the oldest file has most entries, so its head tends
// to stay in front.
void Merger::AdvanceFirst() {
  if (!heads_.front().cursor->Advance(heads_.front().position)) {
    heads_.erase(heads_.begin());
    return;
  }
  for (size_t i = 1; i < heads_.size() && heads_[i] < heads_[i - 1]; ++i)
    std::swap(heads_[i], heads_[i - 1]);
}

void Merger::Next() {
  for (const Position given = position(); !done() && position() == given;) AdvanceFirst();
}

}  // namespace rowhouse
