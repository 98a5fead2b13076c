#include "worker/data/line_reader.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/current_job.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Enough for any byte-order mark.
constexpr size_t kStartBytes = 4;
constexpr std::string_view kByteOrderMark = "\uFEFF";

// A stray return in a file of newlines ends no line. A return at the very end counts for neither
// side, as a newline may follow it.
bool ReturnsOutnumberNewlines(std::string_view text) {
  ptrdiff_t balance = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') --balance;
    if (i > 0 && text[i - 1] == '\r' && text[i] != '\n' && text[i] != '\r') ++balance;
  }
  return balance > 0;
}

// Text in Windows-1252 seldom holds a valid sequence, and damaged UTF-8 holds little else.
bool IsMostlyUtf8(std::string_view line) {
  ptrdiff_t balance = 0;
  while (!line.empty()) {
    const Character next = FirstCharacter(line);
    if (next.code == Character::kInvalid) --balance;
    if (next.size > 1) ++balance;
    line.remove_prefix(next.size);
  }
  return balance > 0;
}

}  // namespace

LineReader::LineReader(const Path& file) : LineReader(OpenInput(file), file.string()) {}

LineReader::LineReader(Descriptor file, std::string name)
    : bytes_(std::move(file), std::move(name)) {}

LineReader LineReader::StandardInput() {
  return {Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)), "standard input"};
}

std::optional<std::string_view> LineReader::Next() {
  if (!LineWaiting() && !Fill()) return std::nullopt;
  std::string_view line = std::string_view{buffer_}.substr(next_);
  line = line.substr(0, line.find('\n'));
  next_ += line.size() + 1;
  ++line_number_;
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (line.find('\r') != std::string_view::npos) {
    LOG_IF(WARNING, FirstInJob())
        << name() << ":" << line_number_
        << ": a return inside a line is read as text; if it ends a row, save "
           "the file with one kind of line end";
  }
  return IsAscii(line) ? line : AsUtf8(line);
}

// Reads until the buffer has a whole line. False if there are no more.
bool LineReader::Fill() {
  buffer_.erase(0, next_);
  next_ = whole_lines_end_ = 0;
  while (!ended_) {
    // While line ends are unknown, a return at the end is looked at again with what follows it.
    const size_t from = buffer_.size() - (line_ends_ == LineEnds::kUnknown && !buffer_.empty());
    started_ ? ReadText() : ReadStart();
    json_array_ ? json_array_->Rewrite(buffer_, from) : TurnReturnsIntoNewlines(from);
    const std::string_view added = std::string_view{buffer_}.substr(from);
    if (from + std::min(added.find('\n'), added.size()) > kLongestLine) {
      Fail<InputError>("{}:{}: the line is over {} MiB, the most that one may have; split it",
                       name(), line_number_ + 1, kLongestLine >> 20);
    }
    if (const size_t last = added.rfind('\n'); last != std::string_view::npos) {
      whole_lines_end_ = from + last + 1;
      return true;
    }
  }
  if (json_array_ && !json_array_->complete())
    Fail<InputError>("{}:{}: the file ends before its JSON array does; copy or save it again",
                     name(), line_number_ + 1);
  if (buffer_.empty()) return false;
  buffer_ += '\n';
  whole_lines_end_ = buffer_.size();
  return true;
}

// Appends what the file has ready. False at its end.
bool LineReader::ReadMore(std::string& bytes) {
  ended_ = !bytes_.Append(bytes);
  return !ended_;
}

void LineReader::ReadStart() {
  started_ = true;
  while (ReadMore(buffer_) && buffer_.size() < kStartBytes && !buffer_.ends_with('\n')) {
  }
  if (const char* format = BinaryFormatOf(buffer_)) {
    Fail<InputError>("{}: this is {}, not text; {}", name(), format, RemedyFor(buffer_));
  }
  if (const char* encoding = WideEncodingOf(buffer_)) {
    LOG_IF(INFO, FirstInJob()) << name() << ": reading " << encoding;
    undecoded_ = std::exchange(buffer_, {});
    undecoded_.erase(0, transcoder_.emplace(encoding).Append(undecoded_, buffer_));
  }
  if (buffer_.starts_with(kByteOrderMark)) buffer_.erase(0, kByteOrderMark.size());
  if (splits_json_array_ && JsonArraySplitter::Starts(buffer_)) {
    json_array_.emplace();
    line_ends_ = LineEnds::kNewline;
  }
}

void LineReader::ReadText() {
  ReadMore(transcoder_ ? undecoded_ : buffer_);
  if (transcoder_) undecoded_.erase(0, transcoder_->Append(undecoded_, buffer_));
}

// Does nothing unless the first piece that has line ends shows that they are returns.
void LineReader::TurnReturnsIntoNewlines(size_t from) {
  if (line_ends_ == LineEnds::kUnknown) {
    const std::string_view added = std::string_view{buffer_}.substr(from);
    if (added.find('\n') != std::string_view::npos) line_ends_ = LineEnds::kNewline;
    if (ReturnsOutnumberNewlines(added)) line_ends_ = LineEnds::kReturn;
  }
  if (line_ends_ != LineEnds::kReturn) return;
  size_t kept = from;
  for (size_t i = from; i < buffer_.size(); ++i) {
    const char c = buffer_[i];
    if (c != '\n' || !after_return_) buffer_[kept++] = c == '\r' ? '\n' : c;
    after_return_ = c == '\r';
  }
  buffer_.resize(kept);
}

std::string_view LineReader::AsUtf8(std::string_view line) {
  // Files that were joined keep their marks.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (IsAscii(line) || IsMostlyUtf8(line)) return line;
  if (!windows_1252_) {
    LOG(WARNING) << name() << ":" << line_number_
                 << ": not UTF-8; reading such lines as Windows-1252";
    windows_1252_.emplace("WINDOWS-1252");
  }
  repaired_.clear();
  windows_1252_->Append(line, repaired_);
  return repaired_;
}

}  // namespace rowhouse
