#ifndef MODELS_NN_CONFIG_H_
#define MODELS_NN_CONFIG_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "models/nn/input.h"

namespace rowhouse {

enum class NetKind : uint8_t { kSoftmax, kMlp, kCnn, kCtr };

// In the order of the kinds.
inline std::vector<std::string_view> NetNames() { return {"softmax", "mlp", "cnn", "ctr"}; }
inline std::string_view NetName(NetKind kind) { return NetNames()[static_cast<size_t>(kind)]; }

// A network that tells classes apart. Its other sizes follow from these.
struct NetConfig {
  NetKind kind = NetKind::kSoftmax;
  InputShape input{};
  uint32_t classes = 0;

  bool operator==(const NetConfig&) const = default;
};

}  // namespace rowhouse

#endif  // MODELS_NN_CONFIG_H_
