#include "models/shape.h"

#include <fmt/format.h>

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

DataShape DataShape::FromSettings(const Settings& settings) {
  const std::string* input = FindSetting(settings, "input");
  if (input == nullptr) {
    return {NumberOf<uint32_t>(settings, "vocab_text size"),
            NumberOf<uint32_t>(settings, "vocab_tag size")};
  }
  InputShape sizes;
  char times = 0;
  std::string value;
  std::istringstream(*input) >> sizes.channels >> times >> sizes.height >> times >> sizes.width >>
      value;
  sizes.value =
      static_cast<InputShape::Value>(std::ranges::find(kValueNames, value) - kValueNames.begin());
  return {.tags = NumberOf<uint32_t>(settings, "classes"), .input = sizes};
}

}  // namespace rowhouse
