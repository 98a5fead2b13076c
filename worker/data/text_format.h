#ifndef WORKER_DATA_TEXT_FORMAT_H_
#define WORKER_DATA_TEXT_FORMAT_H_

#include <cstdint>
#include <string>
#include <vector>

namespace rowhouse {

enum class InputFormat : uint8_t { kAuto, kCsv, kTsv, kFastText, kJsonLines };

// What the user says of files of text. What is left out is recognised in each file.
struct TextFormat {
  InputFormat input_format = InputFormat::kAuto;
  // A column is a name in the header or in a JSON object, or a number from 1.
  std::string tag_column{};
  std::vector<std::string> text_columns{};
  // What stands between the tags of one cell or string. If it is empty, they hold one each.
  std::string tag_separator{};
  // False for text that is yet to be tagged.
  bool has_tags = true;

  bool NamesColumns() const { return !tag_column.empty() || !text_columns.empty(); }
  size_t LeastColumns() const { return has_tags ? 2 : 1; }
};

}  // namespace rowhouse

#endif  // WORKER_DATA_TEXT_FORMAT_H_
