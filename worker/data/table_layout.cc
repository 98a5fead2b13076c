#include "worker/data/table_layout.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "ps/base/fail.h"
#include "worker/data/header_row.h"

namespace rowhouse {
namespace {

// How far down a header is looked for.
constexpr size_t kMostTitles = 20;

std::string_view SeparatorName(char separator) {
  if (separator == '\t') return "tabs";
  if (separator == ';') return "semicolons";
  return separator == ',' ? "commas" : "bars";
}

bool FillsEnough(const Record& record, const TextFormat& format) {
  return record.FilledFields() >= format.LeastColumns();
}

// How well a separator makes a table of a file's first records.
struct Fit {
  Dialect dialect{};
  // The shares of the records that have the commonest width, and that are split at all.
  double even = 0;
  double split = 0;
  // A wrong separator leaves quotes in the fields, and the spaces that follow it in prose.
  ptrdiff_t leftovers = 0;

  bool operator<(const Fit& other) const {
    return std::pair(even, -leftovers) < std::pair(other.even, -other.leftovers);
  }
};

Fit FitOf(CsvReader& reader, char separator) {
  Fit fit{.dialect = {.separator = separator}};
  const std::vector<Record> records = reader.Peek(fit.dialect);
  std::map<size_t, double> records_of_width;
  for (const Record& record : records) {
    if (record.fields.size() < 2) continue;
    ++fit.split;
    if (const double count = ++records_of_width[record.fields.size()]; count > fit.even) {
      fit.even = count;
      fit.dialect.width = record.fields.size();
    }
    fit.leftovers += static_cast<ptrdiff_t>(record.padded_fields);
    for (const std::string& field : record.fields) fit.leftovers += std::ranges::count(field, '"');
  }
  const auto all = static_cast<double>(std::max<size_t>(records.size(), 1));
  fit.even /= all;
  fit.split /= all;
  return fit;
}

[[noreturn]] void FailAtNoTable(std::string_view file, const Record& first, InputFormat format) {
  Fail<InputError>("{}:{}: no labels: each row needs a tag and a text, with {}", file, first.line,
                   format == InputFormat::kAuto ? "a comma, semicolon or tab between them"
                                                : Spell("the separator that $input_format names"));
}

Dialect RecognizeDialect(CsvReader& reader, const TextFormat& format, const Record& first) {
  const Dialect best = BestDialect(reader, format.input_format);
  if (best.width == 0) {
    if (format.has_tags) FailAtNoTable(reader.name(), first, format.input_format);
    return {.separator = format.input_format == InputFormat::kTsv ? '\t' : ',', .width = 1};
  }
  if (best.width > kMostColumns) {
    Fail<InputError>("{}:{}: {} columns; a table may have {}, so put each row on its own line",
                     reader.name(), first.line, best.width, kMostColumns);
  }
  return best;
}

// Titles are told from rows by filling one cell, or by having fewer. A long run of such records is
// taken for rows that lack a value, so that they are reported and not dropped.
size_t CountTitles(std::span<const Record> records, size_t width, const TextFormat& format) {
  constexpr size_t kLikelyTitles = 5;
  for (size_t i = 0; i < records.size(); ++i) {
    const Record& record = records[i];
    const bool is_full = FillsEnough(record, format) && record.fields.size() >= width;
    if (is_full || record.unclosed_quote || SharesAValue(record, records.subspan(i + 1))) {
      return i > kLikelyTitles && records[0].fields.size() == width ? 0 : i;
    }
  }
  return records.size();
}

// The number of the record whose names show it to be the header, if there is one. It takes strong
// signs to make titles of the records after the plain `titles`.
std::optional<size_t> FindNamedHeader(std::span<const Record> records, size_t titles,
                                      const TextFormat& format) {
  for (size_t i = 0; i < std::min(records.size(), titles + kMostTitles); ++i) {
    if (!FillsEnough(records[i], format)) continue;
    const HeaderSigns signs = HeaderSignsOf(records[i], records.subspan(i + 1), format);
    if (signs == HeaderSigns::kStrong || (signs == HeaderSigns::kWeak && i == titles)) return i;
  }
  return std::nullopt;
}

}  // namespace

// On a tie the first wins, being the rarer in prose.
std::string_view SeparatorsOf(InputFormat format) {
  if (format == InputFormat::kAuto) return "\t;,|";
  return format == InputFormat::kTsv ? "\t" : ";,|";
}

Dialect BestDialect(CsvReader& reader, InputFormat format) {
  // Below this it is prose with the odd comma.
  constexpr double kLeastSplit = 0.4;
  Fit best;
  for (const char separator : SeparatorsOf(format)) best = std::max(best, FitOf(reader, separator));
  return best.split < kLeastSplit ? Dialect() : best.dialect;
}

std::optional<TableLayout> RecognizeTable(CsvReader& reader, const TextFormat& format) {
  std::vector<Record> records = reader.Peek(Dialect());
  if (records.empty()) return std::nullopt;
  const Record first = records[0];

  TableLayout layout{.dialect = RecognizeDialect(reader, format, first)};
  records = reader.Peek(layout.dialect);
  layout.titles = CountTitles(records, layout.dialect.width, format);
  const std::optional<size_t> header = FindNamedHeader(records, layout.titles, format);
  // Each text to tag needs its answer, so none may be taken for a title on a guess.
  if (header || !format.has_tags) layout.titles = header.value_or(0);
  if (layout.titles == records.size()) FailAtNoTable(reader.name(), first, format.input_format);

  // Some programs leave out the empty fields at the end of a row.
  size_t& width = layout.dialect.width;
  if (header) width = std::max(width, records[*header].fields.size());
  for (Record& record : records) record.fields.resize(width);
  if (header) layout.header = records[*header].fields;

  const TableSample table{.file = reader.name(),
                          .width = width,
                          .header = layout.header,
                          .rows = std::span(records).subspan(layout.titles + header.has_value())};
  layout.columns = ChooseColumns(table, format);
  if (!header && FirstRowStandsOut(table, layout.columns)) layout.header = table.rows[0].fields;
  return layout;
}

bool LooksLikeATable(LineQueue& lines) {
  constexpr double kLeastEven = 0.9;
  CsvReader reader(lines);
  return std::ranges::any_of(SeparatorsOf(InputFormat::kAuto), [&](char separator) {
    return FitOf(reader, separator).even >= kLeastEven;
  });
}

bool TableLayout::IsHeader(const Record& record) const {
  const auto [name, field] = std::ranges::mismatch(header, record.fields);
  return !header.empty() && std::all_of(name, header.end(), std::mem_fn(&std::string::empty));
}

std::string TableLayout::Describe() const {
  const std::string tag = !columns.flags.empty()
                              ? fmt::format("the tags have a column each, {}; the text is column",
                                            DescribeColumns(columns.flags, header))
                          : columns.tag ? fmt::format("the tag is column {}, the text",
                                                      DescribeColumns({&*columns.tag, 1}, header))
                                        : "the text is column";
  return fmt::format("{} columns separated by {}, {}{}; {} {}{}", dialect.width,
                     SeparatorName(dialect.separator), header.empty() ? "no header" : "a header",
                     titles == 0 ? "" : fmt::format(", {} title row(s) left out", titles), tag,
                     DescribeColumns(columns.text, header), columns.hint);
}

}  // namespace rowhouse
