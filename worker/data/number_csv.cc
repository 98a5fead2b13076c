#include "worker/data/number_csv.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/column_names.h"
#include "worker/data/columns.h"
#include "worker/data/numbers.h"
#include "worker/data/parse_number.h"

namespace rowhouse {

namespace {

// The likeliest first: beside a "label", "y" is a coordinate.
constexpr auto kLabelNames = std::to_array<std::string_view>(
    {"label", "labels", "target", "class", "classindex", "classid", "click", "clicked", "isclick",
     "outcome", "tag", "category", "digit", "y"});

// On a tie the first wins.
constexpr std::string_view kSeparators = "\t;,| ";
constexpr size_t kMostTitleLines = 20;

// Whether the comma may as well part thousands, as in 12,500.
bool MayBeGrouped(std::string_view number) {
  number.remove_prefix(std::min(number.find_first_of("0123456789"), number.size()));
  const size_t comma = number.find(',');
  return comma <= 3 && number[0] != '0' && number.size() == comma + 4;
}

// Spreadsheets pad rows with separators.
void TrimEnd(Record& record) {
  while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
}

// As numpy writes a header: "# label,x,y".
void Uncomment(Record& record) {
  if (record.fields.empty() || !record.fields[0].starts_with("# ")) return;
  record.fields[0] = std::string(Strip(record.fields[0].substr(1)));
}

size_t CountNumbers(const Record& record) {
  return std::ranges::count_if(
      record.fields, [](const std::string& field) { return ParseNumber(field).has_value(); });
}

char RecognizeSeparator(CsvReader& reader) {
  char best = ',';
  std::pair<size_t, size_t> best_fit;
  for (const char separator : kSeparators) {
    // The records that it splits into mostly numbers, and that it splits at all.
    std::pair<size_t, size_t> fit;
    for (const Record& record : reader.Peek({.separator = separator})) {
      if (record.fields.size() < 2) continue;
      fit.first += 2 * CountNumbers(record) > record.FilledFields();
      fit.second += separator != ' ';
    }
    if (fit <= best_fit) continue;
    best = separator;
    best_fit = fit;
  }
  return best;
}

bool HasFraction(const Record& record) {
  return std::ranges::any_of(record.fields, [](const std::string& field) {
    const float value = ParseNumber(field).value_or(0);
    return value != std::floor(value);
  });
}

// As pandas names columns that have no names: 0, 1, 2 and so on. A short row of data may be the
// same, so that needs other rows to be unlike it.
bool CountsColumns(const Record& record, std::span<const Record> below) {
  constexpr size_t kTellingColumns = 8;
  constexpr size_t kTellingRows = 10;
  const bool has_index = record.fields[0].empty();
  const std::span<const std::string> names = std::span(record.fields).subspan(has_index);
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  return has_index || names.size() >= kTellingColumns ||
         (below.size() >= kTellingRows && std::ranges::all_of(below, HasFraction));
}

// The number of the first row of data, or of all records if there is none.
size_t FindFirstRow(std::span<const Record> records, std::string_view tag_column) {
  for (size_t i = 0; i < records.size(); ++i) {
    const Record& record = records[i];
    const size_t numbers = CountNumbers(record);
    const size_t others = record.FilledFields() - numbers;
    const bool is_full = record.fields.size() == records.back().fields.size();
    if (numbers < others + (is_full ? 0 : 1)) continue;
    if (others > 0 && !LabelColumnsOf(record.fields, tag_column).empty()) continue;
    return CountsColumns(record, records.subspan(i + 1)) ? i + 1 : i;
  }
  return records.size();
}

// The lowest record that names a label, or else that is as wide as the rows.
const Record* FindHeader(std::span<const Record> above, size_t width, std::string_view tag_column) {
  const Record* named = nullptr;
  const Record* wide = nullptr;
  for (const Record& record : above) {
    if (record.FilledFields() < 2) continue;
    if (!LabelColumnsOf(record.fields, tag_column).empty()) named = &record;
    if (record.fields.size() == width) wide = &record;
  }
  return named != nullptr ? named : wide;
}

}  // namespace

std::vector<size_t> LabelColumnsOf(const std::vector<std::string>& header,
                                   std::string_view tag_column) {
  if (tag_column.find_first_not_of("0123456789") != std::string_view::npos)
    return FindColumns(header, tag_column);
  std::vector<std::string> names(header.size());
  std::ranges::transform(header, names.begin(), PlainName);
  for (const std::string_view name : kLabelNames) {
    std::vector<size_t> columns;
    for (size_t column = 0; column < names.size(); ++column) {
      if (names[column] == name) columns.push_back(column);
    }
    // In "x,y,kind" it is a coordinate.
    const bool follows_x = name == "y" && columns.size() == 1 && columns[0] > 0 &&
                           columns[0] + 1 < names.size() && names[columns[0] - 1] == "x";
    if (!columns.empty() && !follows_x) return columns;
  }
  return {};
}

NumberCsv::NumberCsv(const Path& file, std::string_view tag_column)
    : lines_(LineReader(file), LineReader::kLongestLine) {
  dialect_.separator = RecognizeSeparator(reader_);
  comma_is_decimal_ = dialect_.separator == ';';
  Recognize(tag_column);
}

void NumberCsv::Recognize(std::string_view tag_column) {
  std::vector<Record> records = reader_.Peek(dialect_);
  if (records.empty()) return;
  std::ranges::for_each(records, TrimEnd);
  const size_t first = FindFirstRow(records, tag_column);
  const bool has_rows = first < records.size();
  const std::span<Record> above = std::span(records).first(first);
  std::ranges::for_each(above, Uncomment);
  const Record& full = has_rows ? records[first] : records.back();
  const Record* header = FindHeader(above, full.fields.size(), tag_column);

  const auto is_wide = [&](const Record& r) { return r.fields.size() == full.fields.size(); };
  const bool is_header_alone = header == &full && std::ranges::count_if(above, is_wide) == 1;
  if (first > kMostTitleLines || (!has_rows && !is_header_alone)) {
    Fail<InputError>("{}:{}: not a row of numbers: {}; labelled text goes in $input", name(),
                     records.back().line, Quote(records.back().fields.back()));
  }
  if (header != nullptr) header_ = header->fields;
  dialect_.width = header != nullptr ? header_.size() : full.fields.size();
  if (width() < 2 || width() > kMostValues + 1) {
    Fail<InputError>(
        "{}:{}: {} column(s); a row has a label and 1 to {} values, with a comma, semicolon or "
        "tab between them",
        name(), full.line, width(), kMostValues);
  }
  first_line_ = has_rows ? full.line : full.line + 1;
  if (const size_t titles = first - (header != nullptr); titles > 0) {
    LOG(WARNING) << fmt::format("{}: {} title row(s) above line {} left out", name(), titles,
                                first_line_);
  }
}

bool NumberCsv::Next() {
  while (reader_.Next(dialect_, record_)) {
    TrimEnd(record_);
    Uncomment(record_);
    // Files that were joined keep their headers.
    if (record_.line < first_line_ || record_.fields.empty() || record_.fields == header_) continue;
    if (record_.fields.size() == width()) return true;
    Fail<InputError>("{}:{}: {} value(s), but {} has {}; give every row a number in each column",
                     name(), record_.line, record_.fields.size(),
                     header_.empty() ? fmt::format("line {}", first_line_) : "the header", width());
  }
  CheckCommasAreDecimal();
  return false;
}

float NumberCsv::Value(size_t column) {
  const std::string_view cell = text(column);
  const std::optional<float> value = ParseNumber(cell);
  if (!value || !std::isfinite(*value)) {
    Fail<InputError>("{}:{}: column {} is {}; {}", name(), record_.line,
                     DescribeColumns({&column, 1}, header_), cell.empty() ? "empty" : Quote(cell),
                     value || cell.empty()
                         ? "fill in a finite number that fits float32, or remove the row"
                         : "a value is a plain number such as -1250.5, and a label a whole number "
                           "from 0");
  }
  NoteDecimalMark(cell);
  return *value;
}

// Where both marks occur, one of them parts thousands, and to read it otherwise is to misread.
void NumberCsv::NoteDecimalMark(std::string_view cell) {
  const auto* mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  if (mark == cell.end()) return;
  if (*mark == ',' && !MayBeGrouped(cell)) comma_is_decimal_ = true;
  std::optional<Witness>& first = *mark == '.' ? point_ : comma_;
  if (first) return;
  first = Witness{record_.line, std::string(cell)};
  if (!point_ || !comma_) return;
  Fail<InputError>(
      "{}:{}: {} has a comma, and {} in line {} a point; write numbers with one decimal mark, and "
      "no separator of thousands",
      name(), comma_->line, Quote(comma_->text), Quote(point_->text), point_->line);
}

void NumberCsv::CheckCommasAreDecimal() const {
  if (!comma_ || comma_is_decimal_) return;
  Fail<InputError>(
      "{}:{}: the comma in {} may part thousands or decimals; write numbers with a decimal point, "
      "and no separator of thousands",
      name(), comma_->line, Quote(comma_->text));
}

}  // namespace rowhouse
