// One CSV file of numbers: its separator, titles, header and decimal mark.
#ifndef WORKER_DATA_NUMBER_CSV_H_
#define WORKER_DATA_NUMBER_CSV_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"
#include "worker/data/csv_reader.h"
#include "worker/data/input_files.h"
#include "worker/data/line_queue.h"

namespace rowhouse {

// The columns that the header calls labels: by `tag_column` if that is given, else by the likeliest
// of the common names.
std::vector<size_t> LabelColumnsOf(const std::vector<std::string>& header,
                                   std::string_view tag_column);

// Throws InputError, with the line, at anything but titles, a header and even rows of numbers.
class NumberCsv {
 public:
  NumberCsv(const Path& file, std::string_view tag_column);
  NumberCsv(const NumberCsv&) = delete;
  NumberCsv& operator=(const NumberCsv&) = delete;

  const std::string& name() const { return lines_.name(); }
  // Empty if there is none.
  const std::vector<std::string>& header() const { return header_; }
  // 0 for a blank file.
  size_t width() const { return dialect_.width; }

  // Moves to the next row. False at the end.
  bool Next();

  // Of that row. A value is finite.
  Place place() const { return {.file = name(), .line = record_.line}; }
  std::string_view text(size_t column) const { return record_.fields[column]; }
  float Value(size_t column);

 private:
  // A cell that a later message may have to show.
  struct Witness {
    uint64_t line;
    std::string text;
  };

  void Recognize(std::string_view tag_column);
  void NoteDecimalMark(std::string_view cell);
  void CheckCommasAreDecimal() const;

  LineQueue lines_;
  CsvReader reader_{lines_};
  Dialect dialect_;
  std::vector<std::string> header_;
  // Titles and the header lie above this line.
  uint64_t first_line_ = 0;
  Record record_;

  std::optional<Witness> point_;
  std::optional<Witness> comma_;
  bool comma_is_decimal_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_NUMBER_CSV_H_
