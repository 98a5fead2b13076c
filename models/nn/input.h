// Examples that are numbers or pixels rather than text. Such an example's one tag is its class.
#ifndef MODELS_NN_INPUT_H_
#define MODELS_NN_INPUT_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "models/model.h"

namespace rowhouse {

inline constexpr uint32_t kMostClasses = 1 << 16;

struct InputShape {
  enum class Value : uint8_t {
    kFloat,  // `numbers`, taken as they are
    kPixel,  // `pixels`, each divided by 255
    kCifar,  // as pixels, and then normalised by the figures below
  };

  Value value = Value::kFloat;
  // Values lie in this order. A plain row of numbers has only a width.
  uint32_t channels = 1;
  uint32_t height = 1;
  uint32_t width = 0;

  size_t values() const { return size_t{channels} * height * width; }
  bool Fits(const Example& example) const {
    return (value == Value::kFloat ? example.numbers.size() : example.pixels.size()) == values();
  }
  bool operator==(const InputShape&) const = default;
};

// The one shape that has such values: red, green and blue.
inline constexpr InputShape kCifarShape{InputShape::Value::kCifar, 3, 32, 32};

// By channel. A network sees (pixel / 255 - mean) / deviation.
inline constexpr std::array kCifarMean{0.4914F, 0.4822F, 0.4465F};
inline constexpr std::array kCifarDeviation{0.2023F, 0.1994F, 0.2010F};

}  // namespace rowhouse

#endif  // MODELS_NN_INPUT_H_
