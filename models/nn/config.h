#ifndef MODELS_NN_CONFIG_H_
#define MODELS_NN_CONFIG_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/nn/input.h"

namespace rowhouse {

enum class NetKind : uint8_t { kSoftmax, kMlp, kCnn, kCtr, kResnet18 };

// In the order of the kinds.
inline std::vector<std::string_view> NetNames() {
  return {"softmax", "mlp", "cnn", "ctr", "resnet18"};
}
inline std::string_view NetName(NetKind kind) { return NetNames()[static_cast<size_t>(kind)]; }
inline std::optional<NetKind> NetNamed(std::string_view name) {
  const std::vector<std::string_view> names = NetNames();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<NetKind>(found - names.begin());
}

// Whether it has batch norm. In training its examples then act on each other, so a batch cannot be
// cut into parts, and no example has a gradient of its own.
inline bool NormalisesBatches(NetKind kind) { return kind == NetKind::kResnet18; }

// A network that tells classes apart. Its other sizes follow from these.
struct NetConfig {
  NetKind kind = NetKind::kSoftmax;
  InputShape input{};
  uint32_t classes = 0;
  // Of resnet18's first stage: a multiple of 16. A net with another number cannot be saved.
  uint32_t filters = 64;

  bool operator==(const NetConfig&) const = default;
};

}  // namespace rowhouse

#endif  // MODELS_NN_CONFIG_H_
