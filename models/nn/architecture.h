// What each network is made of. Its tables, its computation and its ONNX graph all follow from
// this.
#ifndef MODELS_NN_ARCHITECTURE_H_
#define MODELS_NN_ARCHITECTURE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "models/nn/config.h"

namespace rowhouse {

// The order of one example's values in memory.
enum class ValueOrder : uint8_t {
  kChannelsLast,
  kPlanes,  // channel after channel
  kBlocks,  // as oneDNN's convolutions like them on this processor; needs 16 n channels
};

// One example's values between two layers.
struct Extent {
  uint32_t height = 1;
  uint32_t width = 1;
  uint32_t channels = 0;
  ValueOrder order = ValueOrder::kChannelsLast;

  size_t values() const { return size_t{height} * width * channels; }
  auto operator<=>(const Extent&) const = default;
};

enum class LayerKind : uint8_t {
  kDense,
  kRelu,
  kConvolution,  // padded with zeros, so that a stride of 1 keeps the height and width
  kMaxPool,      // of windows that do not overlap; an edge too narrow for one is left out
  kAveragePool,  // of the whole image
  kBatchNorm,
  kResidual,  // ReLU of the sum of two paths
};

struct LayerSpec {
  LayerKind kind = LayerKind::kDense;
  Extent input{};
  Extent output{};
  // The side of a convolution's or a pool's square.
  uint32_t window = 1;
  // Only for a layer with tables: what their names start with, and the number of the first.
  // Weights have a row for each value that an output is made from and a column for each output
  // channel, and any bias follows them. Batch norm has a scale, a shift, a mean and a variance.
  std::string name{};
  size_t table = 0;
  bool has_bias = true;
  // Of a convolution.
  uint32_t stride = 1;
  // Whether batch norm ends in a ReLU.
  bool rectifies = false;
  // A residual block's two paths. An empty one passes the input on.
  std::vector<LayerSpec> branch{};
  std::vector<LayerSpec> shortcut{};

  size_t weight_rows() const {
    return kind == LayerKind::kDense ? input.values() : size_t{window} * window * input.channels;
  }
};

// What batch norm adds to a variance.
inline constexpr float kNormEpsilon = 1e-5F;

enum class TableRole : uint8_t { kWeights, kBias, kScale, kShift, kMean, kVariance };

struct LayerTable {
  const LayerSpec* layer;
  TableRole role;

  std::string name() const;
  uint64_t rows() const { return role == TableRole::kWeights ? layer->weight_rows() : 1; }
  uint32_t width() const { return layer->output.channels; }
  bool holds_statistics() const { return role == TableRole::kMean || role == TableRole::kVariance; }
};

// From the input to a logit for each class. Throws InputError if the network cannot take the
// config's sizes.
std::vector<LayerSpec> LayersOf(const NetConfig& config);

// In the order of their numbers. They point into `layers`.
std::vector<LayerTable> TablesOf(const std::vector<LayerSpec>& layers);

// Statistics do not count.
uint64_t CountParameters(const std::vector<LayerSpec>& layers);

// For messages: "15 numbers", or "28 x 28 pixels".
std::string ShowShape(const InputShape& shape);

}  // namespace rowhouse

#endif  // MODELS_NN_ARCHITECTURE_H_
