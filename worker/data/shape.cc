#include "worker/data/shape.h"

#include <fmt/core.h>

#include "ps/base/hash.h"

namespace rowhouse {

DataShape DataShape::Of(const Dataset& data) {
  DataShape shape{data.words, data.tags, data.input};
  if (data.names) {
    shape.names = Mix(HashBytes(data.names->words.Serialize()), HashBytes(data.names->tags.Serialize()));
  }
  return shape;
}

Settings DataShape::ToSettings() const {
  if (!input) return {{"vocab_text size", std::to_string(words)}, {"vocab_tag size", std::to_string(tags)}};
  const char* value = input->value == InputShape::Value::kPixel ? "pixels" : "floats";
  return {{"input", fmt::format("{}x{}x{} {}", input->channels, input->height, input->width, value)},
          {"classes", std::to_string(tags)}};
}

}  // namespace rowhouse
