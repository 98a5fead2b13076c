#ifndef WORKER_DATA_LINE_QUEUE_H_
#define WORKER_DATA_LINE_QUEUE_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "worker/data/line_reader.h"

namespace rowhouse {

// Reads a file once, so it may be a pipe, but can look ahead to let its format be recognised.
class LineQueue {
 public:
  static constexpr size_t kLongestRow = 1 << 20;

  // A line of more than `longest` bytes is an InputError.
  explicit LineQueue(LineReader lines, size_t longest = kLongestRow)
      : lines_(std::move(lines)), longest_(longest) {}

  // The line that follows `index` others, valid until Next takes it. Nothing past the end.
  std::optional<std::string_view> Peek(size_t index);

  // The line after those taken so far, valid until the next call of any kind.
  std::optional<std::string_view> Next();

  // Makes the line that Next has just given the next one again.
  void PutBack(std::string_view line) { ahead_.emplace_front(line); }

  // Whether Next has a line at hand.
  bool LineWaiting() const { return !ahead_.empty() || lines_.LineWaiting(); }

  bool is_json_array() const { return lines_.is_json_array(); }
  const std::string& name() const { return lines_.name(); }
  // Of the line last taken, from 1.
  uint64_t line_number() const { return lines_.line_number() - ahead_.size(); }

 private:
  std::optional<std::string_view> Read();

  LineReader lines_;
  size_t longest_;
  std::deque<std::string> ahead_;
  std::string taken_;
};

// Bounds the memory that blank lines take.
inline constexpr size_t kMostSampleLines = 1 << 16;

// Whether the start of a file, of so many rows, lines and bytes, is enough to recognise it by.
constexpr bool IsFullSample(size_t rows, size_t lines, size_t bytes) {
  return rows >= 200 || lines >= kMostSampleLines || bytes >= 1 << 20;
}

// Goes through the first lines that are not blank, and takes none.
class LineSample {
 public:
  explicit LineSample(LineQueue& lines) : lines_(lines) {}

  // Without the white space at its ends. Nothing once the sample is full.
  std::optional<std::string_view> Next();

  // Of the line last returned.
  uint64_t line_number() const { return lines_.line_number() + index_; }

 private:
  LineQueue& lines_;
  size_t rows_ = 0;
  size_t index_ = 0;
  size_t bytes_ = 0;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_LINE_QUEUE_H_
