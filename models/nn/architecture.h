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

// One example's values between two layers. They lie with the channels last.
struct Extent {
  uint32_t height = 1;
  uint32_t width = 1;
  uint32_t channels = 0;

  size_t values() const { return size_t{height} * width * channels; }
};

enum class LayerKind : uint8_t {
  kDense,
  kRelu,
  kConvolution,  // with a stride of 1, padded with zeros to keep the height and width
  kMaxPool,      // of windows that do not overlap; an edge too narrow for one is left out
};

struct LayerSpec {
  LayerKind kind = LayerKind::kDense;
  Extent input{};
  Extent output{};
  // The side of a convolution's or a pool's square.
  uint32_t window = 1;
  // Only for a layer with weights. They are table `table`, NAME_w, with a row for each value that
  // an output is made from and a column for each output channel. The next table is the bias,
  // NAME_b.
  std::string name{};
  size_t table = 0;

  bool has_weights() const { return !name.empty(); }
  size_t weight_rows() const {
    return kind == LayerKind::kDense ? input.values() : size_t{window} * window * input.channels;
  }
};

// From the input to a logit for each class. Throws InputError if the network cannot take the
// config's sizes.
std::vector<LayerSpec> LayersOf(const NetConfig& config);

uint64_t CountParameters(const std::vector<LayerSpec>& layers);

// For messages: "15 numbers", or "28 x 28 pixels".
std::string ShowShape(const InputShape& shape);

}  // namespace rowhouse

#endif  // MODELS_NN_ARCHITECTURE_H_
