#include "worker/data/shape.h"

#include <fmt/core.h>

#include <sstream>

#include "ps/base/hash.h"

namespace rowhouse {

DataShape DataShape::Of(const Dataset& data) {
  DataShape shape{data.words, data.tags, data.input, data.column_names};
  if (data.names) {
    shape.names =
        Mix(HashBytes(data.names->words.Serialize()), HashBytes(data.names->tags.Serialize()));
  }
  return shape;
}

bool DataShape::NamesContradict(const DataShape& other) const {
  if (names == 0 || other.names == 0 || names == other.names) return false;
  return !input || names >> 32 == other.names >> 32;
}

Settings DataShape::ToSettings() const {
  if (!input)
    return {{"vocab_text size", std::to_string(words)}, {"vocab_tag size", std::to_string(tags)}};
  const char* value = input->value == InputShape::Value::kPixel ? "pixels" : "floats";
  return {
      {"input", fmt::format("{}x{}x{} {}", input->channels, input->height, input->width, value)},
      {"classes", std::to_string(tags)}};
}

std::optional<DataShape> DataShape::OfNumbers(const Settings& settings) {
  const std::string* input = FindSetting(settings, "input");
  const std::string* classes = FindSetting(settings, "classes");
  if (input == nullptr || classes == nullptr) return std::nullopt;
  InputShape sizes;
  uint32_t tags = 0;
  char times = 0;
  std::string value;
  std::istringstream text(*classes + " " + *input);
  if (!(text >> tags >> sizes.channels >> times >> sizes.height >> times >> sizes.width >> value))
    return std::nullopt;
  if (value == "pixels") sizes.value = InputShape::Value::kPixel;
  return DataShape{.tags = tags, .input = sizes};
}

}  // namespace rowhouse
