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
class Translator {
 public:
  Translator(const SavedNet& net, OnnxGraph& graph) : net_(net), graph_(graph) {}

  Value Logits() {
    Value value = Input();
    for (const LayerSpec& layer : net_.net().layers()) value = Apply(layer, value);
    return value;
  }

 private:
  Value Input() {
    const InputShape& shape = net_.config().input;
    const bool is_row = shape.channels == 1 && shape.height == 1;
    Value input = graph_.FloatInput(
        "input", is_row ? OnnxGraph::Shape{"batch", shape.width}
                        : OnnxGraph::Shape{"batch", shape.channels, shape.height, shape.width});
    if (shape.value == InputShape::Value::kFloat) return input;
    return graph_.Apply("Div", {input, graph_.FloatConstant(std::array{255.0F})});
  }

  Value Apply(const LayerSpec& layer, const Value& input) {
    const Ints window(2, layer.window);
    switch (layer.kind) {
      case LayerKind::kRelu:
        return graph_.Apply("Relu", {input});
      case LayerKind::kMaxPool:
        return graph_.Apply("MaxPool", {input}, {{"kernel_shape", window}, {"strides", window}});
      case LayerKind::kConvolution:
        is_convolved_ = true;
        return graph_.Apply("Conv", {input, Filters(layer), Bias(layer)},
                            {{"pads", Ints(4, layer.window / 2)}});
      case LayerKind::kDense:
        break;
    }
    const Ints shape = {static_cast<int64_t>(layer.weight_rows()), layer.output.channels};
    return graph_.Apply("Gemm", {Rows(input), Table(layer.table, shape), Bias(layer)});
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
  const Value logits = Translator(net, graph).Logits();
  graph.FloatOutput("probabilities", graph.Apply("Softmax", {logits}),
                    {"batch", net.config().classes});
  return graph.Serialize();
}

}  // namespace rowhouse
