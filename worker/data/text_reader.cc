#include "worker/data/text_reader.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/csv_reader.h"
#include "worker/data/table_layout.h"

namespace rowhouse {
namespace {

void CheckShape(const Record& record, const TableLayout& layout, std::string_view file) {
  if (record.unclosed_quote) {
    Fail<InputError>(
        "{}:{}: a quote opens a field and none closes it within {} MiB, the most that a row may "
        "have; close it, and double each quote inside",
        file, record.line, CsvReader::kLongestRecord >> 20);
  }
  const std::vector<std::string>& fields = record.fields;
  const size_t width = layout.dialect.width;
  if (fields.size() == width) return;
  const size_t last_needed = std::max(layout.columns.tag, std::ranges::max(layout.columns.text));
  const auto extra = std::span(fields).subspan(std::min(width, fields.size()));
  if (fields.size() <= last_needed || !std::ranges::all_of(extra, &std::string::empty)) {
    Fail<InputError>(
        "{}:{}: the row has {} field(s) where the table has {}; {}put text that has separators or "
        "line ends in quotes",
        file, record.line, fields.size(), width, extra.empty() ? "add the missing ones, or " : "");
  }
}

std::string_view TextOf(const Record& record, const Columns& columns, std::string& joined) {
  if (columns.text.size() == 1) return record.fields[columns.text[0]];
  joined.clear();
  for (const size_t column : columns.text) {
    if (!joined.empty()) joined += ' ';
    joined += record.fields[column];
  }
  return joined;
}

}  // namespace

TextReader::TextReader(TextFormat format, TokenizerKind tokenizer) : format_(std::move(format)) {
  if (tokenizer == TokenizerKind::kBenchmark && format_.tag_column.empty() &&
      format_.text_columns.empty()) {
    format_.tag_column = '1';
    format_.text_columns = {"3"};
  }
}

void TextReader::Read(const Path& file, const std::function<void(const TextRow&)>& visit) {
  CsvReader reader(file);
  const std::optional<TableLayout> layout = RecognizeTable(reader, format_);
  if (!layout) return;
  if (std::string text = layout->Describe(); std::ranges::count(notes_, text, &Note::layout) == 0) {
    notes_.push_back({.layout = std::move(text), .first_file = reader.name()});
  }

  Record record;
  std::string tag;
  std::string joined;
  for (size_t i = 0; i < layout->titles; ++i) reader.Next(layout->dialect, record);
  while (reader.Next(layout->dialect, record)) {
    // Files that were joined have the header more than once.
    if (layout->IsHeader(record)) continue;
    CheckShape(record, *layout, reader.name());
    const Place place{.file = reader.name(), .line = record.line};
    Compose(record.fields[layout->columns.tag], tag);
    if (tag.empty()) {
      untagged_.Add(place);
    } else {
      visit({.tag = tag, .text = TextOf(record, layout->columns, joined), .place = place});
    }
  }
}

void TextReader::Report() const {
  for (const Note& note : notes_) LOG(INFO) << note.first_file << ": " << note.layout;
  untagged_.Warn("no tag; left out");
}

}  // namespace rowhouse
