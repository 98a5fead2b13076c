// Examples that are numbers rather than text. Such an example's one tag is its class, and its
// `words` are cells that hold the values, so that caches, passes and batches need not tell the two
// apart.
#ifndef MODELS_NN_INPUT_H_
#define MODELS_NN_INPUT_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace rowhouse {

inline constexpr uint32_t kMostClasses = 1 << 16;

struct InputShape {
  enum class Value : uint8_t {
    kFloat,  // one in a cell, taken as it is
    kPixel,  // four bytes in a cell, each divided by 255; the last cell is padded with zeros
    kCifar,  // as pixels, and then normalised by the figures below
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

// The one shape that has such values: red, green and blue.
inline constexpr InputShape kCifarShape{InputShape::Value::kCifar, 3, 32, 32};

// By channel. A network sees (pixel / 255 - mean) / deviation.
inline constexpr std::array kCifarMean{0.4914F, 0.4822F, 0.4465F};
inline constexpr std::array kCifarDeviation{0.2023F, 0.1994F, 0.2010F};

}  // namespace rowhouse

#endif  // MODELS_NN_INPUT_H_
