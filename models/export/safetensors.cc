#include "models/export/safetensors.h"

#include <fmt/format.h>

#include <array>

#include "ps/base/bytes.h"

namespace rowhouse {

void SafetensorsHeader::Add(std::string_view name, std::string_view type, std::string_view shape,
                            uint64_t bytes) {
  json_ += json_.empty() ? '{' : ',';
  json_ += fmt::format(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", name, type,
                       shape, data_bytes_, data_bytes_ + bytes);
  data_bytes_ += bytes;
}

std::string SafetensorsHeader::Serialize() const {
  std::string json = json_ + '}';
  // Spaces align the weights, for readers that map the file.
  while (json.size() % 8 != 0) json += ' ';
  return std::string(AsBytes(std::array<uint64_t, 1>{json.size()})) + json;
}

}  // namespace rowhouse
