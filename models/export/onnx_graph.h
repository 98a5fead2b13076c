// Builds an ONNX model. Only onnx_graph.cc sees the headers of ONNX and protobuf, which are heavy.
#ifndef MODELS_EXPORT_ONNX_GRAPH_H_
#define MODELS_EXPORT_ONNX_GRAPH_H_

#include <cstdint>
#include <map>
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

// Operators are those of one opset, and of ai.onnx.ml 2.
class OnnxGraph {
 public:
  // The name of a tensor.
  using Value = std::string;
  using Ints = std::vector<int64_t>;
  // For each axis a size, or a name where the size is free.
  using Shape = std::vector<std::variant<int64_t, std::string>>;

  struct Attribute {
    std::string name;
    std::variant<int64_t, Ints, std::string> value;
  };

  // A graph takes the oldest opset that has its operators, as more runtimes support that.
  enum class Opset : uint8_t { kUsual = 13, kStrings = 20 };

  // Any method throws InputError once the model is seen to pass `most_bytes`.
  OnnxGraph(std::string_view name, uint64_t most_bytes, Opset opset = Opset::kUsual);
  ~OnnxGraph();

  Value IntInput(const Value& name, const Shape& shape);
  Value FloatInput(const Value& name, const Shape& shape);
  Value StringInput(const Value& name, const Shape& shape);
  void FloatOutput(const Value& name, const Value& value, const Shape& shape);

  // Without a shape it is a list. Equal short lists are one constant.
  Value IntConstant(const Ints& list, const Ints& shape = {});
  Value IntScalar(int64_t value);
  Value StringConstant(const std::string& text);
  // Where `values` is shorter than the shape, zeros follow.
  Value FloatConstant(std::span<const float> values, const Ints& shape = {});

  Value Apply(std::string_view op, const std::vector<Value>& inputs,
              const std::vector<Attribute>& attributes = {});
  // For an operator with several outputs.
  std::vector<Value> ApplyFor(size_t outputs, std::string_view op, const std::vector<Value>& inputs,
                              const std::vector<Attribute>& attributes = {});
  Value CastToFloat(const Value& value);
  Value CastToInt(const Value& value);
  Value Reduce(std::string_view op, const Value& value, int64_t axis, bool keeps_axis);
  Value Slice(const Value& value, int64_t axis, int64_t first, int64_t end);
  Value Unsqueeze(const Value& value, int64_t axis) {
    return Apply("Unsqueeze", {value, IntConstant({axis})});
  }
  Value Flatten(const Value& value) { return Apply("Reshape", {value, IntConstant({-1})}); }
  // These two need the opset of strings.
  // 0, 1 and so on, as many as the value has along that axis.
  Value Places(const Value& value, int64_t axis);
  // Along axis 0, the sums of the rows of `values` that go to each of `places`; `shape` is theirs.
  Value SumInto(const Value& shape, const Value& places, const Value& values);
  // For each element its position in `keys`, or what `results` has there; and -1 if it has none.
  Value Find(const Value& value, std::span<const uint64_t> keys,
             std::span<const uint32_t> results = {});

  void SetProperty(std::string_view key, std::string value);

  std::string Serialize() const;

 private:
  Value NewName(std::string_view kind);
  void CheckSize(uint64_t bytes) const;

  std::unique_ptr<onnx::ModelProto> model_;
  Opset opset_;
  std::map<Ints, Value> short_lists_;
  std::map<int64_t, Value> scalars_;
  uint64_t most_bytes_;
  uint64_t weight_bytes_ = 0;
  int names_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_ONNX_GRAPH_H_
