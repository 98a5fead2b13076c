#include "worker/data/csv_reader.h"

#include <algorithm>
#include <utility>

#include "models/text/unicode.h"

namespace rowhouse {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::string_view SkipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

// Builds one record from its lines, reusing the memory of the fields that it had.
class RecordParser {
 public:
  enum class State : uint8_t { kComplete, kInQuotes, kBroken };

  RecordParser(char separator, Record& record) : separator_(separator), record_(record) {}

  State Feed(std::string_view line) {
    if (state_ == State::kInQuotes) {
      field() += '\n';
      if (!TakeQuoted(line)) return state_;
      // Most likely this quote opens a field of another row, and ours was never closed.
      const std::string_view rest = SkipSpaces(line);
      if (!rest.empty() && rest[0] != separator_) return state_ = State::kBroken;
      if (!TakePlain(line)) return Finish();
    }
    do {
      StartField();
      if (SkipSpaces(line).starts_with('"')) {
        line = SkipSpaces(line).substr(1);
        if (!TakeQuoted(line)) return state_ = State::kInQuotes;
      }
    } while (TakePlain(line));
    return Finish();
  }

  // Starts again, and takes the line's quotes as text.
  void FeedUnquoted(std::string_view line) {
    count_ = 0;
    do StartField();
    while (TakePlain(line));
    Finish();
  }

 private:
  std::string& field() { return record_.fields[count_ - 1]; }

  void StartField() {
    if (++count_ > record_.fields.size()) record_.fields.emplace_back();
    field().clear();
  }

  // Takes text up to the closing quote, and that too. False if the line ends first.
  bool TakeQuoted(std::string_view& line) {
    while (true) {
      const size_t quote = line.find('"');
      field() += line.substr(0, quote);
      if (quote == kNowhere) return false;
      line.remove_prefix(quote + 1);
      if (!line.starts_with('"')) return true;
      field() += '"';
      line.remove_prefix(1);
    }
  }

  // Takes text up to the separator, and that too. False if the line ends first.
  bool TakePlain(std::string_view& line) {
    const size_t end = line.find(separator_);
    field() += line.substr(0, end);
    if (end == kNowhere) return false;
    line.remove_prefix(end + 1);
    return true;
  }

  State Finish() {
    record_.fields.resize(count_);
    record_.padded_fields = 0;
    for (std::string& field : record_.fields) {
      const std::string_view stripped = Strip(field);
      if (stripped.size() == field.size()) continue;
      field = stripped;
      ++record_.padded_fields;
    }
    return state_ = State::kComplete;
  }

  char separator_;
  Record& record_;
  size_t count_ = 0;
  State state_ = State::kComplete;
};

// Most programs that write tabs quote nothing, so there a quote may just be the start of a text.
bool IsWholeTsvRow(std::string_view line, const Dialect& dialect) {
  return dialect.separator == '\t' &&
         std::cmp_equal(1 + std::ranges::count(line, '\t'), dialect.width);
}

}  // namespace

size_t Record::FilledFields() const {
  return fields.size() - std::ranges::count_if(fields, &std::string::empty);
}

// Returns the number of lines that the record has: none at the end of the file.
size_t CsvReader::Parse(size_t first_line, const Dialect& dialect, Record& record) {
  using State = RecordParser::State;
  const std::optional<std::string_view> first = lines_.Peek(first_line);
  if (!first) return 0;
  record.line = lines_.line_number() + first_line + 1;
  record.unclosed_quote = false;

  RecordParser parser(dialect.separator, record);
  State state = parser.Feed(*first);
  size_t lines = 1;
  for (size_t bytes = first->size(); state == State::kInQuotes; ++lines) {
    const std::optional<std::string_view> next = lines_.Peek(first_line + lines);
    if (!next || (IsWholeTsvRow(*first, dialect) && IsWholeTsvRow(*next, dialect))) break;
    bytes += next->size() + 1;
    if (bytes > LineQueue::kLongestRow) break;
    state = parser.Feed(*next);
  }
  const bool lost_a_tab = record.fields.size() != dialect.width && IsWholeTsvRow(*first, dialect);
  if (state == State::kComplete && !lost_a_tab) return lines;
  parser.FeedUnquoted(*first);
  record.unclosed_quote = !IsWholeTsvRow(*first, dialect);
  return 1;
}

bool CsvReader::Next(const Dialect& dialect, Record& record) {
  const size_t lines = Parse(0, dialect, record);
  for (size_t i = 0; i < lines; ++i) lines_.Next();
  return lines > 0;
}

std::vector<Record> CsvReader::Peek(const Dialect& dialect, size_t most) {
  std::vector<Record> records;
  size_t line = 0;
  size_t bytes = 0;
  while (records.size() < most && !IsFullSample(records.size(), line, bytes)) {
    Record record;
    const size_t end = line + Parse(line, dialect, record);
    if (end == line) break;
    for (; line < end; ++line) bytes += lines_.Peek(line).value_or("").size();
    if (record.FilledFields() > 0) records.push_back(std::move(record));
  }
  return records;
}

}  // namespace rowhouse
