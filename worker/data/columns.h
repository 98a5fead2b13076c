// Which columns of a table hold the tag and the text.
#ifndef WORKER_DATA_COLUMNS_H_
#define WORKER_DATA_COLUMNS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/csv_reader.h"
#include "worker/data/text_format.h"

namespace rowhouse {

inline constexpr size_t kMostColumns = 16384;

// Numbered from 0.
struct Columns {
  // None in text that is yet to be tagged.
  std::optional<size_t> tag{};
  std::vector<size_t> text{};
  // In the place of `tag`: a column for each tag, which says whether that applies.
  std::vector<size_t> flags{};
  // The first rows have only ones and blanks there, so a blank is a 0 and not a slip.
  bool blank_means_no = false;
  // Appended to the logged layout: what else may have been meant, if anything.
  std::string hint{};
};

// The start of a table. The header, if there is one, and each row have `width` fields.
struct TableSample {
  std::string_view file;
  size_t width = 0;
  std::span<const std::string> header{};
  std::span<const Record> rows{};
};

// The columns that the format gives, and for the others those that the header's names or the values
// point to. Throws InputError, naming the flag to give, if one is missing or the choice is unclear.
Columns ChooseColumns(const TableSample& table, const TextFormat& format);

// As in `2 ("title"), 3 ("body")`, for messages.
std::string DescribeColumns(std::span<const size_t> columns, std::span<const std::string> header);

}  // namespace rowhouse

#endif  // WORKER_DATA_COLUMNS_H_
