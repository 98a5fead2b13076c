#include "worker/data/line_queue.h"

#include "models/text/unicode.h"
#include "ps/base/fail.h"

namespace rowhouse {

std::optional<std::string_view> LineQueue::Peek(size_t index) {
  while (index >= ahead_.size()) {
    const std::optional<std::string_view> line = Read();
    if (!line) return std::nullopt;
    ahead_.emplace_back(*line);
  }
  return ahead_[index];
}

std::optional<std::string_view> LineQueue::Next() {
  if (ahead_.empty()) return Read();
  taken_ = std::move(ahead_.front());
  ahead_.pop_front();
  return taken_;
}

std::optional<std::string_view> LineQueue::Read() {
  const std::optional<std::string_view> line = lines_.Next();
  if (line && line->size() > longest_) {
    Fail<InputError>("{}:{}: the row is over {} MiB, the most that one may have; shorten it",
                     name(), lines_.line_number(), longest_ >> 20);
  }
  return line;
}

std::optional<std::string_view> LineSample::Next() {
  while (!IsFullSample(rows_, index_, bytes_)) {
    const std::optional<std::string_view> line = lines_.Peek(index_);
    if (!line) break;
    ++index_;
    bytes_ += line->size();
    if (const std::string_view row = Strip(*line); !row.empty()) {
      ++rows_;
      return row;
    }
  }
  return std::nullopt;
}

}  // namespace rowhouse
