#include "models/nn/architecture.h"

#include <array>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr uint64_t kMostInputs = 1 << 20;
constexpr uint64_t kMostParameters = 1 << 28;

std::vector<TableRole> RolesIn(const LayerSpec& layer) {
  using enum TableRole;
  if (layer.name.empty()) return {};
  if (layer.kind == LayerKind::kBatchNorm) return {kScale, kShift, kMean, kVariance};
  if (layer.has_bias) return {kWeights, kBias};
  return {kWeights};
}

// Puts each layer on the output of the one before.
class Stack {
 public:
  explicit Stack(const Extent& input) : top_(input) {}

  void Dense(uint32_t outputs) {
    Add({LayerKind::kDense, top_, {.channels = outputs}, 1, fmt::format("fc{}", ++dense_)});
  }
  void Convolution(uint32_t window, uint32_t filters) {
    Add({LayerKind::kConvolution,
         top_,
         {top_.height, top_.width, filters},
         window,
         fmt::format("conv{}", ++convolutions_)});
  }
  void MaxPool(uint32_t window) {
    Add({LayerKind::kMaxPool,
         top_,
         {top_.height / window, top_.width / window, top_.channels},
         window});
  }
  // With one position, every order is the same.
  void AveragePool() { Add({LayerKind::kAveragePool, top_, {1, 1, top_.channels, top_.order}}); }
  void Relu() { Add({LayerKind::kRelu, top_, top_}); }

  void NormalisedConvolution(uint32_t window, uint32_t filters, uint32_t stride, bool rectifies) {
    const auto strided = [=](uint32_t size) { return (size + stride - 1) / stride; };
    Add({.kind = LayerKind::kConvolution,
         .input = top_,
         .output = {strided(top_.height), strided(top_.width), filters, ValueOrder::kBlocks},
         .window = window,
         .name = fmt::format("conv{}", ++convolutions_),
         .has_bias = false,
         .stride = stride});
    Add({.kind = LayerKind::kBatchNorm,
         .input = top_,
         .output = top_,
         .name = fmt::format("bn{}", convolutions_),
         .rectifies = rectifies});
  }

  void BasicBlock(uint32_t filters, uint32_t stride) {
    LayerSpec block{.kind = LayerKind::kResidual, .input = top_};
    std::vector<LayerSpec> before = Take();
    NormalisedConvolution(3, filters, stride, /*rectifies=*/true);
    NormalisedConvolution(3, filters, 1, /*rectifies=*/false);
    block.branch = Take();
    block.output = std::exchange(top_, block.input);
    if (stride != 1) NormalisedConvolution(1, filters, stride, /*rectifies=*/false);
    block.shortcut = std::exchange(layers_, std::move(before));
    Add(std::move(block));
  }

  std::vector<LayerSpec> Take() { return std::exchange(layers_, {}); }

 private:
  void Add(LayerSpec layer) {
    layer.table = tables_;
    tables_ += RolesIn(layer).size();
    top_ = layer.output;
    layers_.push_back(std::move(layer));
  }

  Extent top_;
  std::vector<LayerSpec> layers_;
  size_t tables_ = 0;
  int dense_ = 0;
  int convolutions_ = 0;
};

// What comes before the dense layers.
Stack ImageLayers(const NetConfig& config) {
  const InputShape& input = config.input;
  if (config.kind == NetKind::kCnn) {
    Stack stack({input.height, input.width, input.channels});
    for (const uint32_t filters : {32, 64}) {
      stack.Convolution(5, filters);
      // ReLU keeps order, so it may follow the maximum, where there is a quarter as much to do.
      stack.MaxPool(2);
      stack.Relu();
    }
    return stack;
  }
  if (config.kind == NetKind::kResnet18) {
    Stack stack({input.height, input.width, input.channels, ValueOrder::kPlanes});
    stack.NormalisedConvolution(3, config.filters, 1, /*rectifies=*/true);
    for (const uint32_t growth : {1, 2, 4, 8}) {
      stack.BasicBlock(growth * config.filters, growth == 1 ? 1 : 2);
      stack.BasicBlock(growth * config.filters, 1);
    }
    stack.AveragePool();
    return stack;
  }
  return Stack({.channels = static_cast<uint32_t>(input.values())});
}

std::vector<uint32_t> HiddenWidths(NetKind kind) {
  switch (kind) {
    case NetKind::kSoftmax:
    case NetKind::kResnet18:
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
  const bool convolves = config.kind == NetKind::kCnn || config.kind == NetKind::kResnet18;
  if (convolves && (input.height < 4 || input.width < 4)) {
    Fail<InputError>(
        "an example is {}, and the network {} needs images of 4 x 4 at least; use $network=mlp",
        ShowShape(input), name);
  }
  if (input.value == InputShape::Value::kCifar && input != kCifarShape) {
    Fail<InputError>("an example is {}, and CIFAR's are {}; check the data", ShowShape(input),
                     ShowShape(kCifarShape));
  }
}

}  // namespace

std::vector<LayerSpec> LayersOf(const NetConfig& config) {
  CheckSizes(config);
  const InputShape& input = config.input;
  Stack stack = ImageLayers(config);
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

std::string LayerTable::name() const {
  constexpr std::array kSuffixes = {"w", "b", "scale", "shift", "mean", "variance"};
  return fmt::format("{}_{}", layer->name, kSuffixes[static_cast<size_t>(role)]);
}

std::vector<LayerTable> TablesOf(const std::vector<LayerSpec>& layers) {
  std::vector<LayerTable> tables;
  for (const LayerSpec& layer : layers) {
    for (const TableRole role : RolesIn(layer)) tables.push_back({&layer, role});
    for (const auto* way : {&layer.branch, &layer.shortcut}) {
      for (const LayerTable& table : TablesOf(*way)) tables.push_back(table);
    }
  }
  return tables;
}

uint64_t CountParameters(const std::vector<LayerSpec>& layers) {
  uint64_t count = 0;
  for (const LayerTable& table : TablesOf(layers)) {
    if (!table.holds_statistics()) count += table.rows() * table.width();
  }
  return count;
}

std::string ShowShape(const InputShape& shape) {
  std::string text;
  if (shape.channels != 1) text += fmt::format("{} x ", shape.channels);
  if (shape.channels != 1 || shape.height != 1) text += fmt::format("{} x ", shape.height);
  return fmt::format("{}{} {}{}", text, shape.width,
                     shape.value == InputShape::Value::kFloat ? "number" : "pixel",
                     shape.values() == 1 ? "" : "s");
}

}  // namespace rowhouse
