#include "models/nn/architecture.h"

#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr uint32_t kMostClasses = 1 << 16;
constexpr uint64_t kMostInputs = 1 << 20;
constexpr uint64_t kMostParameters = 1 << 28;

// Puts each layer on the output of the one before.
class Stack {
 public:
  explicit Stack(const Extent& input) : top_(input) {}

  void Dense(uint32_t outputs) {
    AddWeighted(LayerKind::kDense, {.channels = outputs}, 1, fmt::format("fc{}", ++dense_));
  }
  void Convolution(uint32_t window, uint32_t filters) {
    AddWeighted(LayerKind::kConvolution, {top_.height, top_.width, filters}, window,
                fmt::format("conv{}", ++convolutions_));
  }
  void MaxPool(uint32_t window) {
    Add({LayerKind::kMaxPool,
         top_,
         {top_.height / window, top_.width / window, top_.channels},
         window});
  }
  void Relu() { Add({LayerKind::kRelu, top_, top_}); }

  std::vector<LayerSpec> Take() { return std::move(layers_); }

 private:
  void AddWeighted(LayerKind kind, const Extent& output, uint32_t window, std::string name) {
    Add({kind, top_, output, window, std::move(name), tables_});
    tables_ += 2;
  }
  void Add(LayerSpec layer) {
    top_ = layer.output;
    layers_.push_back(std::move(layer));
  }

  Extent top_;
  std::vector<LayerSpec> layers_;
  size_t tables_ = 0;
  int dense_ = 0;
  int convolutions_ = 0;
};

std::vector<uint32_t> HiddenWidths(NetKind kind) {
  switch (kind) {
    case NetKind::kSoftmax:
      break;
    case NetKind::kMlp:
      return {200, 200};
    case NetKind::kCnn:
      return {512};
    case NetKind::kCtr:
      return {256, 128};
  }
  return {};
}

void CheckSizes(const NetConfig& config) {
  const InputShape& input = config.input;
  const std::string_view name = NetName(config.kind);
  // In two steps, as the product of all three may overflow.
  if (uint64_t{input.height} * input.width > kMostInputs || input.values() > kMostInputs ||
      input.values() == 0) {
    Fail<InputError>(
        "an example is {}, and the network {} takes from 1 to {} values; check the data",
        ShowShape(input), name, kMostInputs);
  }
  if (config.classes < 2 || config.classes > kMostClasses) {
    Fail<InputError>(
        "the network {} tells from 2 to {} classes apart, not {}; check the labels, which count "
        "from 0",
        name, kMostClasses, config.classes);
  }
  if (config.kind == NetKind::kCnn && (input.height < 4 || input.width < 4)) {
    Fail<InputError>(
        "an example is {}, and the network cnn needs images of 4 x 4 at least; use --network=mlp",
        ShowShape(input));
  }
}

}  // namespace

std::vector<LayerSpec> LayersOf(const NetConfig& config) {
  CheckSizes(config);
  const InputShape& input = config.input;
  const bool convolves = config.kind == NetKind::kCnn;
  Stack stack(convolves ? Extent{input.height, input.width, input.channels}
                        : Extent{.channels = static_cast<uint32_t>(input.values())});
  if (convolves) {
    for (const uint32_t filters : {32, 64}) {
      stack.Convolution(5, filters);
      // ReLU keeps order, so it may follow the maximum, where there is a quarter as much to do.
      stack.MaxPool(2);
      stack.Relu();
    }
  }
  for (const uint32_t width : HiddenWidths(config.kind)) {
    stack.Dense(width);
    stack.Relu();
  }
  stack.Dense(config.classes);
  std::vector<LayerSpec> layers = stack.Take();
  if (const uint64_t parameters = CountParameters(layers); parameters > kMostParameters) {
    Fail<InputError>(
        "the network {} would have {} parameters for {} and {} classes, and may have {}; use "
        "smaller examples or fewer classes",
        NetName(config.kind), parameters, ShowShape(input), config.classes, kMostParameters);
  }
  return layers;
}

uint64_t CountParameters(const std::vector<LayerSpec>& layers) {
  uint64_t count = 0;
  for (const LayerSpec& layer : layers) {
    if (layer.has_weights()) count += (layer.weight_rows() + 1) * layer.output.channels;
  }
  return count;
}

std::string ShowShape(const InputShape& shape) {
  std::string text;
  if (shape.channels != 1) text += fmt::format("{} x ", shape.channels);
  if (shape.channels != 1 || shape.height != 1) text += fmt::format("{} x ", shape.height);
  return fmt::format("{}{} {}{}", text, shape.width,
                     shape.value == InputShape::Value::kPixel ? "pixel" : "number",
                     shape.values() == 1 ? "" : "s");
}

}  // namespace rowhouse
