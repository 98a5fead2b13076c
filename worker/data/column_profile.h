#ifndef WORKER_DATA_COLUMN_PROFILE_H_
#define WORKER_DATA_COLUMN_PROFILE_H_

#include <span>
#include <string_view>

#include "worker/data/csv_reader.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {

// What the values of a column are like. Empty ones do not count.
struct ColumnProfile {
  // A column of prose has this many words a value, on average; a header's name has no more.
  static constexpr size_t kProseWords = 3;
  // With fewer rows, that no value comes twice says little.
  static constexpr size_t kTellingRows = 20;

  size_t values = 0;
  size_t distinct = 0;
  size_t numbers = 0;
  size_t flags = 0;
  size_t spaced = 0;
  double mean_words = 0;

  // Dates and addresses have several words too, but no spaces.
  bool IsProse() const { return mean_words >= kProseWords && 2 * spaced > values && !Repeats(); }
  bool IsFlag() const { return AreFlags(flags, values); }
  bool Repeats() const { return 2 * distinct <= values; }
  bool IsUnique() const { return values > 1 && distinct == values; }
  bool IsRowNumber() const { return values >= kTellingRows && IsUnique() && numbers == values; }
};

ColumnProfile ProfileOf(size_t column, std::span<const Record> rows);

// Whether it has digits and nothing else.
bool IsDigits(std::string_view text);
// Whether it has few enough words for the name of a column.
bool HasFewWords(std::string_view text);

}  // namespace rowhouse

#endif  // WORKER_DATA_COLUMN_PROFILE_H_
