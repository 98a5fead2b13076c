#include <glog/logging.h>

#include <algorithm>
#include <cmath>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "ps/base/settings.h"
#include "worker/data/click/cell_rows.h"
#include "worker/data/click/cells.h"
#include "worker/data/click/column_finder.h"
#include "worker/data/column_names.h"
#include "worker/data/columns.h"
#include "worker/data/header_row.h"
#include "worker/data/table_layout.h"

namespace rowhouse {
namespace {

// How far down a header is looked for.
constexpr size_t kMostTitleRows = 20;
constexpr size_t kNoCell = SIZE_MAX;

// A header has the usual name of a label, or a word above a column of numbers; or it has a word,
// and nothing that comes again.
bool IsHeaderOf(const Record& first, std::span<const Record> below) {
  bool has_word = false;
  bool comes_again = false;
  for (size_t column = 0; column < first.fields.size(); ++column) {
    const std::string& name = first.fields[column];
    size_t numbers = 0;
    size_t words = 0;
    size_t repeats = 0;
    for (const Record& row : below) {
      if (column >= row.fields.size() || row.fields == first.fields) continue;
      const std::optional<float> number = NumberInCell(row.fields[column]);
      words += number ? 0 : 1;
      numbers += number && !std::isnan(*number) ? 1 : 0;
      repeats += !name.empty() && row.fields[column] == name ? 1 : 0;
    }
    const bool is_word = !NumberInCell(name);
    if (is_word && repeats == 0 &&
        (numbers > 50 * words || IsListed(PlainName(name), "label clicked target")))
      return true;
    has_word |= is_word;
    comes_again |= repeats > 0;
  }
  return has_word && !comes_again;
}

class DelimitedRows final : public CellRows {
 public:
  DelimitedRows(LineQueue& lines, InputFormat format, ClickUse use, std::vector<Column>& columns)
      : lines_(lines), reader_(lines), use_(use), columns_(columns) {
    const size_t above_rows = columns.empty() ? TakeOwnColumns(format) : FindColumns(format);
    for (size_t left = above_rows; left > 0 && reader_.Next(dialect_, record_);)
      left -= record_.FilledFields() > 0 ? 1 : 0;
  }

  bool Next(CellRow& row) override {
    // Files that were joined have the header more than once.
    do {
      if (!Split(row.line)) return false;
    } while (IsBlank() || std::ranges::equal(split_, header_));
    CheckWidth(row.line);
    row.cells.resize(cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i)
      row.cells[i] = cells_[i] == kNoCell ? "" : split_[cells_[i]];
    return true;
  }

 private:
  // Takes the next record into `split_`. One without quotes, as nearly all of a log are, is not
  // copied.
  bool Split(uint64_t& line_number) {
    const std::optional<std::string_view> line = lines_.Next();
    if (!line) return false;
    line_number = lines_.line_number();
    if (line->find('"') == std::string_view::npos) {
      SplitPlain(*line);
      return true;
    }
    lines_.PutBack(*line);
    reader_.Next(dialect_, record_);
    if (record_.unclosed_quote) {
      Fail<InputError>(
          "{}:{}: a quote opens a cell and none closes it; close it, and double each quote inside",
          reader_.name(), line_number);
    }
    split_.assign(record_.fields.begin(), record_.fields.end());
    return true;
  }

  void SplitPlain(std::string_view line) {
    const char separator = dialect_.separator;
    uint32_t separators = 0;
    uint8_t may_be_padded = 0;
    for (const char c : line) {
      separators += c == separator ? 1 : 0;
      may_be_padded |= static_cast<uint8_t>(static_cast<int8_t>(c) <= ' ' && c != separator);
    }
    split_.resize(separators + 1);
    for (std::string_view& cell : std::span(split_).first(separators)) {
      cell = {line.data(), line.find(separator)};
      line.remove_prefix(cell.size() + 1);
    }
    split_.back() = line;
    if (may_be_padded != 0) std::ranges::transform(split_, split_.begin(), Strip);
  }

  // A row of empty cells is blank too, except in predicting, where each row needs its answer.
  bool IsBlank() const {
    return std::ranges::all_of(split_, &std::string_view::empty) &&
           (use_ != ClickUse::kPredicting || split_.size() != dialect_.width ||
            dialect_.width == 1);
  }

  void CheckWidth(uint64_t line_number) const {
    if (split_.size() >= dialect_.width &&
        std::ranges::all_of(std::span(split_).subspan(dialect_.width), &std::string_view::empty))
      return;
    Fail<InputError>(
        "{}:{}: the row has {} cell(s) where the table has {}; keep the separators of empty cells, "
        "and put a cell that has separators in quotes",
        reader_.name(), line_number, split_.size(), dialect_.width);
  }

  // This and FindColumns return the number of records above the first row.
  size_t TakeOwnColumns(InputFormat format) {
    dialect_ = BestDialect(reader_, format);
    if (dialect_.width == 0 || dialect_.width > kMostColumns) {
      Fail<InputError>(
          "{}: not a click log; give a table of 2 to {} columns, JSON Lines, or libsvm or libffm "
          "lines",
          reader_.name(), kMostColumns);
    }
    const std::vector<Record> records = reader_.Peek(dialect_);
    const auto is_title = [&](size_t i) {
      return records[i].fields.size() < dialect_.width ||
             (records[i].FilledFields() == 1 &&
              !SharesAValue(records[i], std::span(records).subspan(i + 1)));
    };
    size_t titles = 0;
    while (titles + 1 < std::min(records.size(), kMostTitleRows) && is_title(titles)) ++titles;
    if (IsHeaderOf(records[titles], std::span(records).subspan(titles + 1)))
      header_ = records[titles].fields;
    for (size_t i = 0; i < dialect_.width; ++i) {
      const bool is_named = i < header_.size() && !header_[i].empty();
      columns_.push_back({is_named ? header_[i] : std::to_string(i + 1)});
      cells_.push_back(i);
    }
    return header_.empty() ? 0 : titles + 1;
  }

  // Someone who feeds a pipe may wait for each answer, so the first line alone is tried first.
  size_t FindColumns(InputFormat format) {
    for (const size_t records : {size_t{1}, kMostTitleRows}) {
      if (const size_t above_rows = TakeHeader(format, records); above_rows > 0) return above_rows;
      if (records == 1 && TakeByPlace(format)) return 0;
    }
    Fail<InputError>(
        "{}: no header has the model's columns, such as {}, and the first row has not their "
        "number; give a header",
        reader_.name(), Quote(std::ranges::find_if(columns_, &Column::is_field)->name));
  }

  bool HadHeader() const {
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].name != std::to_string(i + 1)) return true;
    }
    return false;
  }

  // Where each column is in that record. A name of digits stands for a column that had none.
  std::vector<size_t> CellsIn(const Record& header, size_t& matches) const {
    ColumnFinder finder;
    for (size_t i = 0; i < header.fields.size(); ++i)
      finder.Add(header.fields[i].empty() ? std::to_string(i + 1) : header.fields[i], i);
    std::vector<size_t> cells;
    size_t by_number = 0;
    for (const Column& column : columns_) {
      cells.push_back(finder.Find(column.name).value_or(kNoCell));
      if (cells.back() != kNoCell && !header.fields[cells.back()].empty())
        ++(NumberInCell(column.name) ? by_number : matches);
    }
    // Cells of a row may be such numbers by chance, but not all of them.
    if (by_number > 2 && by_number + 1 >= columns_.size() && HadHeader()) matches += by_number;
    return cells;
  }

  // Takes the record that has the most names, if any has one.
  size_t TakeHeader(InputFormat format, size_t most_records) {
    size_t above_rows = 0;
    size_t best = 0;
    for (const char separator : SeparatorsOf(format)) {
      for (size_t count = 0; const Record& record : reader_.Peek({separator}, most_records)) {
        size_t matches = 0;
        std::vector<size_t> cells = CellsIn(record, matches);
        ++count;
        if (matches <= best) continue;
        best = matches;
        above_rows = count;
        dialect_ = {separator, record.fields.size()};
        header_ = record.fields;
        cells_ = std::move(cells);
      }
    }
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (!IsNeeded(columns_[i], use_)) cells_[i] = kNoCell;
      if (cells_[i] != kNoCell || !IsNeeded(columns_[i], use_)) continue;
      Fail<InputError>("{}: the header lacks the column {}, which the training data have; add it",
                       reader_.name(), Quote(columns_[i].name));
    }
    return above_rows;
  }

  // Without a header, cells are in the order of the training data, perhaps less the label.
  bool TakeByPlace(InputFormat format) {
    for (const char separator : SeparatorsOf(format)) {
      const std::vector<Record> first = reader_.Peek({separator}, 1);
      const size_t width = first.empty() ? columns_.size() : first[0].fields.size();
      const bool lacks_label = use_ == ClickUse::kPredicting && width + 1 == columns_.size();
      if (width != columns_.size() && !lacks_label) continue;
      // Any separator makes one cell of a line that has another.
      if (width == 1 && separator != SeparatorsOf(format).back()) continue;
      // A spreadsheet fills a title's row with empty cells.
      if (!first.empty() && width > 2 && first[0].FilledFields() == 1 &&
          !NumberInCell(first[0].fields[0]))
        return false;
      dialect_ = {separator, width};
      for (size_t cell = 0; const Column& column : columns_)
        cells_.push_back(lacks_label && column.kind == ColumnKind::kLabel ? kNoCell : cell++);
      LOG_IF(WARNING, HadHeader() && !first.empty() && FirstInJob())
          << reader_.name()
          << ": no header has the model's columns, so cells are taken in the order of the training "
             "data";
      return true;
    }
    return false;
  }

  LineQueue& lines_;
  CsvReader reader_;
  const ClickUse use_;
  std::vector<Column>& columns_;
  Dialect dialect_;
  // Empty if there is none.
  std::vector<std::string> header_;
  // For each column, its place in a record.
  std::vector<size_t> cells_;
  Record record_;
  std::vector<std::string_view> split_;
};

}  // namespace

std::unique_ptr<CellRows> DelimitedCells(LineQueue& lines, InputFormat format, ClickUse use,
                                         std::vector<Column>& columns) {
  return std::make_unique<DelimitedRows>(lines, format, use, columns);
}

}  // namespace rowhouse
