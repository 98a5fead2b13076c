#include "worker/data/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "ps/base/hash.h"

namespace rowhouse {
namespace {

// In the order of InputShape::Value.
constexpr std::array<std::string_view, 3> kValueNames = {"floats", "pixels", "cifar"};

}  // namespace

uint64_t ChecksumOf(const TextNames& names) {
  return Mix(HashBytes(names.words.Serialize()), HashBytes(names.tags.Serialize()));
}

DataShape DataShape::Of(const Dataset& data) {
  DataShape shape{data.words, data.tags, data.input, data.column_names};
  if (data.names) shape.names = ChecksumOf(*data.names);
  return shape;
}

bool DataShape::NamesContradict(const DataShape& other) const {
  if (names == 0 || other.names == 0 || names == other.names) return false;
  return !input || names >> 32 == other.names >> 32;
}

Settings DataShape::ToSettings() const {
  if (!input)
    return {{"vocab_text size", std::to_string(words)}, {"vocab_tag size", std::to_string(tags)}};
  const std::string_view value = kValueNames.at(static_cast<size_t>(input->value));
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
  const auto* name = std::ranges::find(kValueNames, value);
  if (name == kValueNames.end()) return std::nullopt;
  sizes.value = static_cast<InputShape::Value>(name - kValueNames.begin());
  return DataShape{.tags = tags, .input = sizes};
}

}  // namespace rowhouse
