#include "worker/data/number_line.h"

#include <algorithm>
#include <cmath>

#include "models/nn/architecture.h"
#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/parse_number.h"

namespace rowhouse {

Example NumberLineParser::Parse(std::string_view line, const Place& place) {
  numbers_.clear();
  pixels_.clear();
  line = Strip(line);
  if (line.empty()) return {};
  if (const size_t count = std::ranges::count(line, ',') + 1; count != shape_.values()) {
    Fail<InputError>(
        "{}:{}: {} value{}, but the model takes {}; give them with commas between, and no label",
        place.file, place.line, count, count == 1 ? "" : "s", ShowShape(shape_));
  }
  for (size_t index = 0; index < shape_.values(); ++index) {
    const size_t end = std::min(line.find(','), line.size());
    Store(index, Strip(line.substr(0, end)), place);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return {.numbers = numbers_, .pixels = pixels_};
}

void NumberLineParser::Store(size_t index, std::string_view text, const Place& place) {
  const std::optional<float> value = ParseNumber(text);
  if (!value || !std::isfinite(*value)) {
    Fail<InputError>(
        "{}:{}: value {} is {}, which is no finite number; give only numbers, and no header",
        place.file, place.line, index + 1, Quote(text));
  }
  if (shape_.value == InputShape::Value::kFloat) {
    numbers_.push_back(*value);
  } else if (*value >= 0 && *value <= 255 && *value == std::floor(*value)) {
    pixels_.push_back(static_cast<uint8_t>(*value));
  } else {
    Fail<InputError>("{}:{}: value {} is {}; give pixels as whole numbers from 0 to 255",
                     place.file, place.line, index + 1, Quote(text));
  }
}

}  // namespace rowhouse
