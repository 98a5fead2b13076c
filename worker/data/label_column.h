// Telling by their values whether the first or the last column holds the labels.
//
// Processes that see different rows of one data set must not choose differently. What labels
// cannot hold rules a column out in any share of the rows. What they usually look like counts only
// in a whole data set, since a client may have one class, or two high ones.
#ifndef WORKER_DATA_LABEL_COLUMN_H_
#define WORKER_DATA_LABEL_COLUMN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/input_files.h"

namespace rowhouse {

// Whether the value is a whole number from 0, and below kMostClasses.
bool IsLabel(float value);

[[noreturn]] void FailAtLabel(const Place& place, std::string_view text);

class LabelCandidate {
 public:
  explicit LabelCandidate(size_t column) : column_(column) {}

  void Add(float value, std::string_view text, const Place& place);

  size_t column() const { return column_; }
  uint64_t rows() const { return rows_; }
  // Too many values are no labels for them to be slips.
  bool IsRuledOut() const { return 100 * misfits_ > rows_; }
  // Two classes or more, which recur and fill most of a range from 0 or 1.
  bool LooksUsual() const;

  // The first value that is no label, as in `"0.5" at a.csv:3`. There must be one.
  std::string DescribeFault() const;
  // Throws InputError if any value is no label.
  void Check() const;

 private:
  struct Fault {
    std::string file;
    uint64_t line;
    std::string text;
  };

  size_t column_;
  uint64_t rows_ = 0;
  uint64_t misfits_ = 0;
  std::vector<bool> seen_;
  std::optional<Fault> fault_;
};

// Throws InputError, naming `source` and tag_column, unless exactly one of them fits.
size_t ChooseLabelColumn(const LabelCandidate& first, const LabelCandidate& last,
                         bool is_whole_data_set, std::string_view source);

}  // namespace rowhouse

#endif  // WORKER_DATA_LABEL_COLUMN_H_
