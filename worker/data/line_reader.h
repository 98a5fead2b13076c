// Lines of text as people save them, turned into UTF-8 without their ends.
#ifndef WORKER_DATA_LINE_READER_H_
#define WORKER_DATA_LINE_READER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ps/base/descriptor.h"
#include "ps/base/disk.h"
#include "worker/data/byte_reader.h"
#include "worker/data/encoding.h"
#include "worker/data/json_array.h"

namespace rowhouse {

// Takes UTF-8, UTF-16, UTF-32 and Windows-1252, with LF, CRLF or CR, plain or in gzip; the last
// line needs no end. It never waits for more than the line asked for, so it suits pipes and
// terminals. Throws InputError if the file cannot be read, is not text, or has a line of over
// kLongestLine bytes.
class LineReader {
 public:
  static constexpr size_t kLongestLine = 16 << 20;

  explicit LineReader(const Path& file);
  static LineReader StandardInput();

  // Before the first line: if the file is a JSON array of objects, each is to be a line.
  void SplitJsonArray() { splits_json_array_ = true; }

  // The next line, valid until the next call, or nothing at the end.
  std::optional<std::string_view> Next();

  // Whether Next has a line at hand. If not it may block, so first flush the answers so far.
  bool LineWaiting() const { return next_ < whole_lines_end_; }

  bool is_json_array() const { return json_array_.has_value(); }
  const std::string& name() const { return bytes_.name(); }
  // Of the line last returned, from 1.
  uint64_t line_number() const { return line_number_; }

 private:
  enum class LineEnds : uint8_t { kUnknown, kNewline, kReturn };

  LineReader(Descriptor file, std::string name);

  bool Fill();
  bool ReadMore(std::string& bytes);
  void ReadStart();
  void ReadText();
  void TurnReturnsIntoNewlines(size_t from);
  std::string_view AsUtf8(std::string_view line);

  ByteReader bytes_;
  bool started_ = false;
  bool ended_ = false;
  // For UTF-16 and UTF-32, with the bytes that it has not yet taken.
  std::optional<Transcoder> transcoder_;
  std::string undecoded_;
  bool splits_json_array_ = false;
  std::optional<JsonArraySplitter> json_array_;

  LineEnds line_ends_ = LineEnds::kUnknown;
  bool after_return_ = false;

  std::string buffer_;
  size_t next_ = 0;
  size_t whole_lines_end_ = 0;
  uint64_t line_number_ = 0;

  // For lines that are not UTF-8.
  std::optional<Transcoder> windows_1252_;
  std::string repaired_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_LINE_READER_H_
