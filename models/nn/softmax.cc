#include "models/nn/softmax.h"

#include <algorithm>
#include <cmath>

namespace rowhouse {

double Softmax(std::span<float> values) {
  // A probability below e^-50 would only fill gradients with subnormal numbers, which are slow.
  constexpr float kNegligible = -50;
  const float most = std::ranges::max(values);
  double sum = 0;
  for (float& value : values) {
    value = value - most < kNegligible ? 0 : std::exp(value - most);
    sum += value;
  }
  const auto share = static_cast<float>(1 / sum);
  for (float& value : values) value *= share;
  return most + std::log(sum);
}

}  // namespace rowhouse
