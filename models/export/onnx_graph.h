// Builds an ONNX model. Only onnx_graph.cc sees the headers of ONNX and protobuf, which are heavy.
#ifndef MODELS_EXPORT_ONNX_GRAPH_H_
#define MODELS_EXPORT_ONNX_GRAPH_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace onnx {
class ModelProto;
}  // namespace onnx

namespace rowhouse {

// Operators are those of opset 13, and of ai.onnx.ml 2.
class OnnxGraph {
 public:
  // The name of a tensor.
  using Value = std::string;
  using Ints = std::vector<int64_t>;
  // For each axis a size, or a name where the size is free.
  using Shape = std::vector<std::variant<int64_t, std::string>>;

  struct Attribute {
    std::string name;
    std::variant<int64_t, Ints> value;
  };

  // Any method throws InputError once the model is seen to pass `most_bytes`.
  OnnxGraph(std::string_view name, uint64_t most_bytes);
  ~OnnxGraph();

  Value IntInput(const Value& name, const Shape& shape);
  Value FloatInput(const Value& name, const Shape& shape);
  void FloatOutput(const Value& name, const Value& value, const Shape& shape);

  Value IntConstant(const Ints& list);
  // Where `values` is shorter than the shape, zeros follow.
  Value FloatConstant(std::span<const float> values, const Ints& shape = {});

  Value Apply(std::string_view op, const std::vector<Value>& inputs,
              const std::vector<Attribute>& attributes = {});
  Value CastToFloat(const Value& value);
  // For each element its position in `keys`, or -1.
  Value Find(const Value& value, std::span<const uint64_t> keys);

  void SetProperty(std::string_view key, std::string value);

  std::string Serialize() const;

 private:
  Value NewName(std::string_view kind);
  void CheckSize(uint64_t bytes) const;

  std::unique_ptr<onnx::ModelProto> model_;
  uint64_t most_bytes_;
  uint64_t weight_bytes_ = 0;
  int names_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_ONNX_GRAPH_H_
