#ifndef WORKER_DATA_NUMBER_LINE_H_
#define WORKER_DATA_NUMBER_LINE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/model.h"
#include "models/nn/input.h"
#include "worker/data/input_files.h"

namespace rowhouse {

// Reads the numbers or pixels of one example, with commas between them and no label.
class NumberLineParser {
 public:
  explicit NumberLineParser(const InputShape& shape) : shape_(shape) {}

  // Valid until the next call. A blank line has no features. Throws InputError unless the line fits
  // the shape.
  Example Parse(std::string_view line, const Place& place);

 private:
  void Store(size_t index, std::string_view text, const Place& place);

  InputShape shape_;
  std::vector<float> numbers_;
  std::vector<uint8_t> pixels_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_NUMBER_LINE_H_
