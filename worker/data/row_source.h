// What each format of text offers to those who read it.
#ifndef WORKER_DATA_ROW_SOURCE_H_
#define WORKER_DATA_ROW_SOURCE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// A row as its file spells it.
struct RawRow {
  // Some may be empty, or the same.
  std::vector<std::string_view> tags{};
  std::string_view text{};
  // Where it starts.
  uint64_t line = 0;
  // It is no data, such as an empty line, and has neither tags nor text.
  bool blank = false;
  // Its tags are a list, or a column each. If there are none, that is meant.
  bool lists_tags = false;

  // Makes it a blank row.
  void Reset(uint64_t first_line) {
    tags.clear();
    text = {};
    line = first_line;
    blank = true;
    lists_tags = false;
  }
};

// The rows of one file.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Overwrites `row`, which is valid until the next call. False only when no line is left. Throws
  // InputError at a malformed row.
  virtual bool Next(RawRow& row) = 0;

  // The format and the columns, in one line for the log.
  virtual std::string Describe() const = 0;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_ROW_SOURCE_H_
