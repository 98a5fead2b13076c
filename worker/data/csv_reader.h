// The records of CSV and TSV files: RFC 4180, and what people write instead.
#ifndef WORKER_DATA_CSV_READER_H_
#define WORKER_DATA_CSV_READER_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"
#include "worker/data/line_reader.h"

namespace rowhouse {

struct Dialect {
  char separator = ',';
  // The fields in a row, or 0 if that is not yet known.
  size_t width = 0;
};

struct Record {
  // Without their quotes, and without white space at the ends.
  std::vector<std::string> fields{};
  uint64_t line = 0;
  // How many fields had such space.
  size_t padded_fields = 0;
  // A quote opens a field and does not properly close it. The fields are those of the first line.
  bool unclosed_quote = false;

  size_t FilledFields() const;
};

// Reads a file once, so it may be a pipe, but can look ahead to let its dialect be recognised.
class CsvReader {
 public:
  // Throws InputError past it.
  static constexpr size_t kLongestRecord = 1 << 20;

  explicit CsvReader(const Path& file) : lines_(file) {}

  // Overwrites `record` with the next one that has something in it. False at the end.
  bool Next(const Dialect& dialect, Record& record);

  // The first records that Next would give, which it will give again.
  std::vector<Record> Peek(const Dialect& dialect);

  const std::string& name() const { return lines_.name(); }

 private:
  std::optional<std::string_view> Line(size_t index);
  size_t Parse(size_t first_line, const Dialect& dialect, Record& record);

  LineReader lines_;
  // The lines that are read but not yet consumed, and the count of those before them.
  std::deque<std::string> ahead_;
  uint64_t consumed_ = 0;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CSV_READER_H_
