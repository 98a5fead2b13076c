// The records of CSV and TSV files: RFC 4180, and what people write instead.
#ifndef WORKER_DATA_CSV_READER_H_
#define WORKER_DATA_CSV_READER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "worker/data/line_queue.h"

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

// Takes records from `lines`, which must outlive it.
class CsvReader {
 public:
  explicit CsvReader(LineQueue& lines) : lines_(lines) {}

  // Overwrites `record` with the next one, which may be blank. False at the end.
  bool Next(const Dialect& dialect, Record& record);

  // The first records that have something in them, which Next will give again.
  std::vector<Record> Peek(const Dialect& dialect, size_t most = SIZE_MAX);

  const std::string& name() const { return lines_.name(); }

 private:
  size_t Parse(size_t first_line, const Dialect& dialect, Record& record);

  LineQueue& lines_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CSV_READER_H_
