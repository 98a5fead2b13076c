// Recognising a table of labelled text from its first records.
#ifndef WORKER_DATA_TABLE_LAYOUT_H_
#define WORKER_DATA_TABLE_LAYOUT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/data/columns.h"
#include "worker/data/csv_reader.h"
#include "worker/data/text_format.h"

namespace rowhouse {

struct TableLayout {
  Dialect dialect{};
  // The records above the header or the first row.
  size_t titles = 0;
  // Empty if there is none.
  std::vector<std::string> header{};
  Columns columns{};

  bool IsHeader(const Record& record) const;

  // One line, for the log.
  std::string Describe() const;
};

// Whether nearly all of the first lines have as many cells, and more than one. Takes no line.
bool LooksLikeATable(LineQueue& lines);

// The separators that the format allows, the likeliest first.
std::string_view SeparatorsOf(InputFormat format);
// Of those, the one that best makes a table of the first lines, and the commonest width. That is 0
// if none does. Takes no line.
Dialect BestDialect(CsvReader& reader, InputFormat format);

// Takes no line. There is no layout if the file is blank. Throws InputError if it is no table,
// or if its columns are unclear.
std::optional<TableLayout> RecognizeTable(CsvReader& reader, const TextFormat& format);

}  // namespace rowhouse

#endif  // WORKER_DATA_TABLE_LAYOUT_H_
