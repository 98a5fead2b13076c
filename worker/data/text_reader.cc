#include "worker/data/text_reader.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/fasttext_rows.h"
#include "worker/data/formats.h"

namespace rowhouse {
namespace {

// What is known of one file.
TextFormat FormatOf(LineQueue& lines, TextFormat format, TokenizerKind tokenizer) {
  format.input_format = RecognizeFormat(lines, format);
  if (tokenizer == TokenizerKind::kBenchmark && !format.NamesColumns() &&
      format.input_format != InputFormat::kJsonLines) {
    format.tag_column = '1';
    format.text_columns = {"3"};
  }
  return format;
}

}  // namespace

TextReader::TextReader(TextFormat format, TokenizerKind tokenizer)
    : format_(std::move(format)), tokenizer_(tokenizer) {}

void TextReader::Read(const Path& file, const std::function<void(const TextRow&)>& visit) {
  LineQueue lines{LineReader(file)};
  const TextFormat format = FormatOf(lines, format_, tokenizer_);
  const std::unique_ptr<RowSource> rows = OpenRows(lines, format);
  if (!rows) return;
  if (std::string text = rows->Describe(); std::ranges::count(notes_, text, &Note::layout) == 0) {
    notes_.push_back({.layout = std::move(text), .first_file = lines.name()});
  }

  for (RawRow row; rows->Next(row);) {
    if (row.blank) continue;
    const Place place{.file = lines.name(), .line = row.line};
    TakeTags(row);
    if (format.input_format == InputFormat::kFastText &&
        std::ranges::any_of(tags_, HasTableSeparator)) {
      badly_separated_.Add(place);
    }
    tags_.empty() ? untagged_.Add(place) : visit({.tags = tags_, .text = row.text, .place = place});
  }
}

void TextReader::TakeTags(const RawRow& row) {
  const std::string& separator = format_.tag_separator;
  tags_.clear();
  for (std::string_view cell : row.tags) {
    for (size_t end = 0; !separator.empty() && (end = cell.find(separator)) < cell.size();) {
      AddTag(cell.substr(0, end));
      cell.remove_prefix(end + separator.size());
    }
    AddTag(cell);
  }
}

void TextReader::AddTag(std::string_view tag) {
  tag = Strip(tag);
  if (tag.starts_with(kLabelPrefix)) tag.remove_prefix(kLabelPrefix.size());
  if (!tag.empty()) Compose(tag, tags_.emplace_back());
}

void TextReader::Report() const {
  for (const Note& note : notes_) LOG(INFO) << note.first_file << ": " << note.layout;
  badly_separated_.Warn(Spell(
      "a tag has a comma, semicolon or bar, so the separator looks wrong; put a space after each "
      "tag, or give $input_format=csv"));
  untagged_.Warn("no tag; left out");
}

}  // namespace rowhouse
