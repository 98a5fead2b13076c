// Rows of labelled text, whatever the form of their files.
#ifndef WORKER_DATA_TEXT_READER_H_
#define WORKER_DATA_TEXT_READER_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/tokenizer.h"
#include "ps/base/disk.h"
#include "worker/data/input_files.h"
#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/row_tally.h"
#include "worker/data/text_format.h"
#include "worker/data/text_inputs.h"

namespace rowhouse {

// Valid during the visit only.
struct TextRow {
  // At least one, unless the format keeps rows to which none applies. One may come twice. None is
  // empty or has fastText's prefix, and each is in NFC, so that tags which look the same are.
  std::span<const std::string> tags;
  // The text columns, with spaces between them.
  std::string_view text;
  Place place;
};

// Reads one file after another, recognising each by itself.
class TextReader {
 public:
  using Visitor = std::function<void(const TextRow&)>;

  // The benchmark's tokeniser brings its columns to tables, where the format names none.
  TextReader(TextFormat format, TokenizerKind tokenizer);

  // Visits the rows that have a tag, and counts the others. Throws InputError at a malformed row.
  void Read(const TextInput& input, const Visitor& visit);

  // Logs each layout that was recognised, and the rows that were left out. It is a separate step
  // so that an error in the input stays the only line.
  void Report() const;

  uint64_t untagged_rows() const { return untagged_.count() + unwanted_.count(); }

 private:
  struct Note {
    std::string layout;
    std::string first_file;
  };

  void ReadLabelled(LineQueue& lines, const TextFormat& format, const Visitor& visit);
  void ReadOfTag(const TextInput& input, const Visitor& visit);
  void NoteLayout(std::string layout, const std::string& file);
  // Returns whether the row lists its tags.
  bool TakeTags(const RawRow& row, bool may_be_lists);
  void AddTag(std::string_view tag);

  TextFormat format_;
  TokenizerKind tokenizer_;
  std::vector<std::string> tags_;
  std::vector<Note> notes_;
  RowTally untagged_;
  // Those that say that no tag applies, where they are not kept.
  RowTally unwanted_;
  RowTally badly_separated_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_TEXT_READER_H_
