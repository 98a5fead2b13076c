#include <array>
#include <vector>

#include "models/export/onnx.h"
#include "models/export/onnx_graph.h"

namespace rowhouse {
namespace {

using Ints = OnnxGraph::Ints;
using Value = OnnxGraph::Value;

// Images pass between layers with their channels first, as ONNX has them. Runtimes rearrange the
// constants once, as they load the model.
class NetTranslator {
 public:
  NetTranslator(const SavedNet& net, OnnxGraph& graph) : net_(net), graph_(graph) {}

  Value Logits() { return ApplyAll(net_.net().layers(), Input()); }

 private:
  Value Input() {
    const InputShape& shape = net_.config().input;
    const bool is_row = shape.channels == 1 && shape.height == 1;
    Value input = graph_.FloatInput(
        "input", is_row ? OnnxGraph::Shape{"batch", shape.width}
                        : OnnxGraph::Shape{"batch", shape.channels, shape.height, shape.width});
    if (shape.value == InputShape::Value::kFloat) return input;
    input = graph_.Apply("Div", {input, graph_.FloatConstant(std::array{255.0F})});
    if (shape.value == InputShape::Value::kPixel) return input;
    const Ints by_channel = {shape.channels, 1, 1};
    input = graph_.Apply("Sub", {input, graph_.FloatConstant(kCifarMean, by_channel)});
    return graph_.Apply("Div", {input, graph_.FloatConstant(kCifarDeviation, by_channel)});
  }

  Value ApplyAll(const std::vector<LayerSpec>& layers, Value value) {
    for (const LayerSpec& layer : layers) value = Apply(layer, value);
    return value;
  }

  Value Apply(const LayerSpec& layer, const Value& input) {
    const Ints window(2, layer.window);
    switch (layer.kind) {
      case LayerKind::kRelu:
        return graph_.Apply("Relu", {input});
      case LayerKind::kMaxPool:
        return graph_.Apply("MaxPool", {input}, {{"kernel_shape", window}, {"strides", window}});
      case LayerKind::kAveragePool:
        return graph_.Apply("GlobalAveragePool", {input});
      case LayerKind::kConvolution:
        return Convolve(layer, input);
      case LayerKind::kBatchNorm:
        return Normalise(layer, input);
      case LayerKind::kResidual:
        return graph_.Apply("Relu", {graph_.Apply("Add", {ApplyAll(layer.branch, input),
                                                          ApplyAll(layer.shortcut, input)})});
      case LayerKind::kDense:
        break;
    }
    const Ints shape = {static_cast<int64_t>(layer.weight_rows()), layer.output.channels};
    return graph_.Apply("Gemm", {Rows(input), Table(layer.table, shape), Bias(layer)});
  }

  Value Convolve(const LayerSpec& layer, const Value& input) {
    is_convolved_ = true;
    std::vector<Value> inputs = {input, Filters(layer)};
    if (layer.has_bias) inputs.push_back(Bias(layer));
    return graph_.Apply("Conv", inputs,
                        {{"pads", Ints(4, layer.window / 2)}, {"strides", Ints(2, layer.stride)}});
  }

  // ONNX takes the four tables in our order.
  Value Normalise(const LayerSpec& layer, const Value& input) {
    static_assert(kNormEpsilon == 1e-5F, "ONNX's default");
    std::vector<Value> inputs = {input};
    for (size_t i = 0; i < 4; ++i)
      inputs.push_back(Table(layer.table + i, {layer.output.channels}));
    const Value output = graph_.Apply("BatchNormalization", inputs);
    return layer.rectifies ? graph_.Apply("Relu", {output}) : output;
  }

  // What a dense layer takes: after convolutions, the values with their channels last.
  Value Rows(Value input) {
    if (is_convolved_) input = graph_.Apply("Transpose", {input}, {{"perm", Ints{0, 2, 3, 1}}});
    is_convolved_ = false;
    return graph_.Apply("Flatten", {input});
  }

  Value Filters(const LayerSpec& layer) {
    const Ints shape = {layer.window, layer.window, layer.input.channels, layer.output.channels};
    return graph_.Apply("Transpose", {Table(layer.table, shape)}, {{"perm", Ints{3, 2, 0, 1}}});
  }

  Value Bias(const LayerSpec& layer) { return Table(layer.table + 1, {layer.output.channels}); }

  Value Table(size_t table, const Ints& shape) {
    return graph_.FloatConstant(net_.tables()[table].dense, shape);
  }

  const SavedNet& net_;
  OnnxGraph& graph_;
  bool is_convolved_ = false;
};

}  // namespace

std::string ToOnnx(const SavedNet& net) {
  OnnxGraph graph(NetName(net.config().kind), kMostOnnxBytes);
  const Value logits = NetTranslator(net, graph).Logits();
  graph.FloatOutput("probabilities", graph.Apply("Softmax", {logits}),
                    {"batch", net.config().classes});
  return graph.Serialize();
}

}  // namespace rowhouse
