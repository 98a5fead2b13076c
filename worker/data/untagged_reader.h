// Text that is yet to be tagged, whatever the form of its files.
#ifndef WORKER_DATA_UNTAGGED_READER_H_
#define WORKER_DATA_UNTAGGED_READER_H_

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ps/base/disk.h"
#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// Unless the format names a kind of file or a column, each line is a text, less the fastText tags
// at its start. Throws InputError as TextReader does.
class UntaggedReader {
 public:
  // A file, a folder or a pattern; or nothing, for standard input.
  UntaggedReader(const std::optional<Path>& path, TextFormat format);

  // `rows_` points to `lines_`.
  UntaggedReader(const UntaggedReader&) = delete;
  UntaggedReader& operator=(const UntaggedReader&) = delete;

  // The next row's text, valid until the next call, or nothing at the end. A blank row gives an
  // empty text, so that answers stay level with their rows.
  std::optional<std::string_view> Next();

  // Whether Next has a row at hand. If not it may block, so first flush the answers so far.
  bool RowWaiting() const { return lines_ && lines_->LineWaiting(); }

 private:
  bool IsPlain() const { return format_.LeavesLayoutOpen(); }
  void Open(LineReader file);
  std::optional<std::string_view> NextOfFile();

  TextFormat format_;
  std::deque<Path> files_;
  std::optional<LineQueue> lines_;
  // Null for plain lines, and for a blank file.
  std::unique_ptr<RowSource> rows_;
  RawRow row_;
  std::string logged_layout_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_UNTAGGED_READER_H_
