#include "worker/data/table_rows.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "worker/data/csv_reader.h"
#include "worker/data/table_layout.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {
namespace {

void CheckShape(const Record& record, const TableLayout& layout, std::string_view file) {
  if (record.unclosed_quote) {
    Fail<InputError>(
        "{}:{}: a quote opens a field and none closes it within {} MiB, the most that a row may "
        "have; close it, and double each quote inside",
        file, record.line, LineQueue::kLongestRow >> 20);
  }
  const std::vector<std::string>& fields = record.fields;
  const size_t width = layout.dialect.width;
  if (fields.size() == width) return;
  const Columns& columns = layout.columns;
  size_t last_needed = std::max(columns.tag.value_or(0), std::ranges::max(columns.text));
  if (!columns.flags.empty() && !columns.blank_means_no)
    last_needed = std::max(last_needed, std::ranges::max(columns.flags));
  const auto extra = std::span(fields).subspan(std::min(width, fields.size()));
  if (fields.size() <= last_needed || !std::ranges::all_of(extra, &std::string::empty)) {
    Fail<InputError>(
        "{}:{}: the row has {} field(s) where the table has {}; {}put text that has separators or "
        "line ends in quotes",
        file, record.line, fields.size(), width, extra.empty() ? "add the missing ones, or " : "");
  }
}

// A stray quote at the start of a field, and another at the end of one, make a text of all between.
bool SwallowsRows(std::string_view text, const Dialect& dialect) {
  constexpr ptrdiff_t kTellingLines = 3;
  if (std::ranges::count(text, '\n') < kTellingLines) return false;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    text.remove_prefix(end + 1);
    const auto separators = std::ranges::count(text.substr(0, text.find('\n')), dialect.separator);
    if (separators == 0) return false;
  }
  return true;
}

std::string_view TextOf(const Record& record, const Columns& columns, std::string& joined) {
  if (columns.text.size() == 1) return record.fields[columns.text[0]];
  joined.clear();
  for (const size_t column : columns.text) {
    if (!joined.empty() && !record.fields[column].empty()) joined += ' ';
    joined += record.fields[column];
  }
  return joined;
}

class TableSource : public RowSource {
 public:
  TableSource(LineQueue& lines, TableLayout layout) : reader_(lines), layout_(std::move(layout)) {
    for (const size_t column : layout_.columns.flags) {
      const bool is_named = !layout_.header.empty() && !layout_.header[column].empty();
      flag_names_.push_back(is_named ? layout_.header[column] : std::to_string(column + 1));
    }
    size_t above_rows = layout_.titles + !layout_.header.empty();
    while (above_rows > 0 && reader_.Next(layout_.dialect, record_)) {
      above_rows -= record_.FilledFields() > 0;
    }
  }

  bool Next(RawRow& row) override {
    if (!reader_.Next(layout_.dialect, record_)) return false;
    row.Reset(record_.line);
    // Files that were joined have the header more than once.
    if (record_.FilledFields() == 0 || layout_.IsHeader(record_)) return true;
    CheckShape(record_, layout_, reader_.name());
    if (layout_.columns.tag) row.tags.emplace_back(record_.fields[*layout_.columns.tag]);
    TakeFlags(row);
    row.text = TextOf(record_, layout_.columns, joined_);
    if (SwallowsRows(row.text, layout_.dialect)) {
      LOG_IF(WARNING, FirstInJob(3)) << fmt::format(
          "{}:{}: the lines in quotes look like rows, but are "
          "read as one text; is a quote not closed?",
          reader_.name(), record_.line);
    }
    row.blank = false;
    return true;
  }

  std::string Describe() const override { return layout_.Describe(); }

 private:
  void TakeFlags(RawRow& row) {
    const Columns& columns = layout_.columns;
    row.lists_tags = !columns.flags.empty();
    for (size_t i = 0; i < columns.flags.size(); ++i) {
      const size_t column = columns.flags[i];
      const std::string_view cell =
          column < record_.fields.size() ? std::string_view(record_.fields[column]) : "";
      if (cell.empty() && columns.blank_means_no) continue;
      if (FlagAt(cell, flag_names_[i], {reader_.name(), record_.line}))
        row.tags.emplace_back(flag_names_[i]);
    }
  }

  CsvReader reader_;
  TableLayout layout_;
  std::vector<std::string> flag_names_;
  Record record_;
  std::string joined_;
};

}  // namespace

std::unique_ptr<RowSource> TableRows(LineQueue& lines, const TextFormat& format) {
  CsvReader reader(lines);
  std::optional<TableLayout> layout = RecognizeTable(reader, format);
  if (!layout) return nullptr;
  return std::make_unique<TableSource>(lines, std::move(*layout));
}

}  // namespace rowhouse
