#ifndef WORKER_DATA_TEXT_FORMAT_H_
#define WORKER_DATA_TEXT_FORMAT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

enum class InputFormat : uint8_t {
  kAuto,
  kCsv,
  kTsv,
  kFastText,
  kJsonLines,
  kTagFirst,  // lines whose first word is the tag
  kFiles,     // a file of lines, or a folder of files, for each tag
};

// fastText's.
inline constexpr std::string_view kLabelPrefix = "__label__";

// What the user says of files of text. What is left out is recognised in each file.
struct TextFormat {
  InputFormat input_format = InputFormat::kAuto;
  // A column is a name in the header or in a JSON object, or a number from 1. Several tag
  // columns, with commas between, each say with 0 or 1 whether the tag of their name applies.
  std::string tag_column{};
  std::vector<std::string> text_columns{};
  // What stands between the tags of one cell or string. If it is empty, they hold one each.
  std::string tag_separator{};
  // False for text that is yet to be tagged.
  bool has_tags = true;
  // What makes a word of a line a tag.
  std::string label_prefix{kLabelPrefix};
  // Whether to keep a row which says that no tag applies. One that only lacks its tag is left out.
  bool keeps_untagged = false;
  // For a job that the first release began: to resume, it must get the very same rows, even where
  // that release misread them.
  bool as_first_release = false;

  bool NamesColumns() const { return !tag_column.empty() || !text_columns.empty(); }
  // The user has named neither the kind of file nor a column.
  bool LeavesLayoutOpen() const { return input_format == InputFormat::kAuto && !NamesColumns(); }
  size_t LeastColumns() const { return has_tags ? 2 : 1; }
};

}  // namespace rowhouse

#endif  // WORKER_DATA_TEXT_FORMAT_H_
