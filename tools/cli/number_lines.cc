#include "tools/cli/number_lines.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

#include "models/nn/architecture.h"
#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/input_files.h"
#include "worker/data/parse_number.h"

namespace rowhouse {

NumberLines::NumberLines(const std::optional<Path>& path, const InputShape& shape) : shape_(shape) {
  if (path) {
    std::ranges::copy(InputFiles(*path), std::back_inserter(files_));
  } else {
    lines_.emplace(LineReader::StandardInput());
  }
}

std::optional<std::span<const uint32_t>> NumberLines::Next() {
  while (true) {
    if (const std::optional<std::string_view> line = lines_ ? lines_->Next() : std::nullopt) {
      Parse(Strip(*line));
      return cells_;
    }
    if (files_.empty()) return std::nullopt;
    lines_.emplace(files_.front());
    files_.pop_front();
  }
}

void NumberLines::Refuse(std::string_view problem) const {
  Fail<InputError>("{}:{}: {}", lines_->name(), lines_->line_number(), problem);
}

void NumberLines::Parse(std::string_view line) {
  cells_.clear();
  if (line.empty()) return;
  if (const size_t count = std::ranges::count(line, ',') + 1; count != shape_.values()) {
    Refuse(fmt::format(
        "{} value{}, but the model takes {}; give them with commas between, and no label", count,
        count == 1 ? "" : "s", ShowShape(shape_)));
  }
  cells_.resize(shape_.cells());
  for (size_t index = 0; index < shape_.values(); ++index) {
    const size_t end = std::min(line.find(','), line.size());
    Store(index, Strip(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
}

void NumberLines::Store(size_t index, std::string_view text) {
  const std::optional<float> value = ParseNumber(text);
  if (!value || !std::isfinite(*value)) {
    Refuse(
        fmt::format("value {} is {}, which is no finite number; give only numbers, and no header",
                    index + 1, Quote(text)));
  }
  if (shape_.value == InputShape::Value::kFloat) {
    cells_[index] = std::bit_cast<uint32_t>(*value);
  } else if (*value >= 0 && *value <= 255 && *value == std::floor(*value)) {
    reinterpret_cast<uint8_t*>(cells_.data())[index] = static_cast<uint8_t>(*value);
  } else {
    Refuse(fmt::format("value {} is {}; give pixels as whole numbers from 0 to 255", index + 1,
                       Quote(text)));
  }
}

}  // namespace rowhouse
