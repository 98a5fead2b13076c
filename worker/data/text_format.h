#ifndef WORKER_DATA_TEXT_FORMAT_H_
#define WORKER_DATA_TEXT_FORMAT_H_

#include <cstdint>
#include <string>
#include <vector>

namespace rowhouse {

enum class InputFormat : uint8_t { kAuto, kCsv, kTsv };

// What the user says of files of labelled text. What is left out is recognised in each file.
struct TextFormat {
  InputFormat input_format = InputFormat::kAuto;
  // A column is a name in the header, or a number from 1.
  std::string tag_column{};
  std::vector<std::string> text_columns{};
};

}  // namespace rowhouse

#endif  // WORKER_DATA_TEXT_FORMAT_H_
