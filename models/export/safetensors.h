#ifndef MODELS_EXPORT_SAFETENSORS_H_
#define MODELS_EXPORT_SAFETENSORS_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace rowhouse {

// The start of a safetensors file whose tensors lie in the order in which they are added.
class SafetensorsHeader {
 public:
  // `shape` is the sizes, with commas.
  void Add(std::string_view name, std::string_view type, std::string_view shape, uint64_t bytes);

  // All that comes before the first tensor.
  std::string Serialize() const;

  // The size of the whole file, with its tensors.
  uint64_t FileBytes() const { return Serialize().size() + data_bytes_; }

 private:
  std::string json_;
  uint64_t data_bytes_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_SAFETENSORS_H_
