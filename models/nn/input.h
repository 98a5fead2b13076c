// Examples that are numbers rather than text. Such an example's one tag is its class, and its
// `words` are cells that hold the values, so that caches, passes and batches need not tell the two
// apart.
#ifndef MODELS_NN_INPUT_H_
#define MODELS_NN_INPUT_H_

#include <cstddef>
#include <cstdint>

namespace rowhouse {

struct InputShape {
  enum class Value : uint8_t {
    kFloat,  // one in a cell, taken as it is
    kPixel,  // four bytes in a cell, each divided by 255; the last cell is padded with zeros
  };

  Value value = Value::kFloat;
  // Values lie in this order. A plain row of numbers has only a width.
  uint32_t channels = 1;
  uint32_t height = 1;
  uint32_t width = 0;

  size_t values() const { return size_t{channels} * height * width; }
  size_t cells() const { return value == Value::kFloat ? values() : (values() + 3) / 4; }
  bool operator==(const InputShape&) const = default;
};

}  // namespace rowhouse

#endif  // MODELS_NN_INPUT_H_
