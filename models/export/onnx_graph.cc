#include "models/export/onnx_graph.h"

// The library is built with ONNX_ML, and its headers must be told.
#define ONNX_ML 1
#define ONNX_NAMESPACE onnx
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <numeric>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr int64_t kMlOpset = 2;
constexpr const char* kMlDomain = "ai.onnx.ml";

void Describe(const std::string& name, onnx::TensorProto::DataType type,
              const OnnxGraph::Shape& shape, onnx::ValueInfoProto& info) {
  info.set_name(name);
  onnx::TypeProto::Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  for (const auto& axis : shape) {
    auto& dimension = *tensor.mutable_shape()->add_dim();
    if (const auto* size = std::get_if<int64_t>(&axis)) {
      dimension.set_dim_value(*size);
    } else {
      dimension.set_dim_param(std::get<std::string>(axis));
    }
  }
}

void Describe(const OnnxGraph::Attribute& attribute, onnx::AttributeProto& proto) {
  proto.set_name(attribute.name);
  if (const auto* list = std::get_if<OnnxGraph::Ints>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::INTS);
    proto.mutable_ints()->Add(list->begin(), list->end());
  } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(*text);
  } else {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(std::get<int64_t>(attribute.value));
  }
}

void Describe(const std::string& name, onnx::TensorProto::DataType type,
              const OnnxGraph::Ints& shape, std::string bytes, onnx::TensorProto& tensor) {
  tensor.set_name(name);
  tensor.set_data_type(type);
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  tensor.set_raw_data(std::move(bytes));
}

}  // namespace

OnnxGraph::OnnxGraph(std::string_view name, uint64_t most_bytes, Opset opset)
    : model_(std::make_unique<onnx::ModelProto>()), opset_(opset), most_bytes_(most_bytes) {
  model_->set_ir_version(opset == Opset::kUsual ? 7 : 9);
  model_->set_producer_name("Rowhouse");
  model_->add_opset_import()->set_version(static_cast<int64_t>(opset));
  model_->mutable_graph()->set_name(std::string(name));
}

OnnxGraph::~OnnxGraph() = default;

OnnxGraph::Value OnnxGraph::IntInput(const Value& name, const Shape& shape) {
  Describe(name, onnx::TensorProto::INT64, shape, *model_->mutable_graph()->add_input());
  return name;
}

OnnxGraph::Value OnnxGraph::FloatInput(const Value& name, const Shape& shape) {
  Describe(name, onnx::TensorProto::FLOAT, shape, *model_->mutable_graph()->add_input());
  return name;
}

OnnxGraph::Value OnnxGraph::StringInput(const Value& name, const Shape& shape) {
  Describe(name, onnx::TensorProto::STRING, shape, *model_->mutable_graph()->add_input());
  return name;
}

void OnnxGraph::FloatOutput(const Value& name, const Value& value, const Shape& shape) {
  Apply("Identity", {value});
  model_->mutable_graph()->mutable_node()->rbegin()->set_output(0, name);
  Describe(name, onnx::TensorProto::FLOAT, shape, *model_->mutable_graph()->add_output());
}

OnnxGraph::Value OnnxGraph::IntConstant(const Ints& list, const Ints& shape) {
  Value name = NewName("ints");
  if (shape.empty() && list.size() <= 4) {
    const auto [known, is_new] = short_lists_.try_emplace(list, name);
    if (!is_new) return known->second;
  }
  Describe(name, onnx::TensorProto::INT64, shape.empty() ? Ints{std::ssize(list)} : shape,
           std::string(AsBytes(std::span(list))), *model_->mutable_graph()->add_initializer());
  return name;
}

OnnxGraph::Value OnnxGraph::IntScalar(int64_t value) {
  Value& scalar = scalars_[value];
  if (scalar.empty()) scalar = Apply("Squeeze", {IntConstant({value})});
  return scalar;
}

OnnxGraph::Value OnnxGraph::StringConstant(const std::string& text) {
  onnx::TensorProto& tensor = *model_->mutable_graph()->add_initializer();
  tensor.set_name(NewName("string"));
  tensor.set_data_type(onnx::TensorProto::STRING);
  tensor.add_dims(1);
  tensor.add_string_data(text);
  return tensor.name();
}

OnnxGraph::Value OnnxGraph::FloatConstant(std::span<const float> values, const Ints& shape) {
  const uint64_t size =
      std::accumulate(shape.begin(), shape.end(), uint64_t{sizeof(float)}, std::multiplies());
  weight_bytes_ += size;
  CheckSize(weight_bytes_);
  std::string bytes(size, '\0');
  AsBytes(values).copy(bytes.data(), size);
  Value name = NewName("floats");
  Describe(name, onnx::TensorProto::FLOAT, shape, std::move(bytes),
           *model_->mutable_graph()->add_initializer());
  return name;
}

OnnxGraph::Value OnnxGraph::Apply(std::string_view op, const std::vector<Value>& inputs,
                                  const std::vector<Attribute>& attributes) {
  return ApplyFor(1, op, inputs, attributes)[0];
}

std::vector<OnnxGraph::Value> OnnxGraph::ApplyFor(size_t outputs, std::string_view op,
                                                  const std::vector<Value>& inputs,
                                                  const std::vector<Attribute>& attributes) {
  onnx::NodeProto& node = *model_->mutable_graph()->add_node();
  node.set_op_type(std::string(op));
  for (const Value& input : inputs) node.add_input(input);
  for (const Attribute& attribute : attributes) Describe(attribute, *node.add_attribute());
  for (size_t i = 0; i < outputs; ++i) node.add_output(NewName(op));
  return {node.output().begin(), node.output().end()};
}

OnnxGraph::Value OnnxGraph::CastToFloat(const Value& value) {
  return Apply("Cast", {value}, {{"to", int64_t{onnx::TensorProto::FLOAT}}});
}

OnnxGraph::Value OnnxGraph::CastToInt(const Value& value) {
  return Apply("Cast", {value}, {{"to", int64_t{onnx::TensorProto::INT64}}});
}

OnnxGraph::Value OnnxGraph::Reduce(std::string_view op, const Value& value, int64_t axis,
                                   bool keeps_axis) {
  const Attribute keeps{"keepdims", keeps_axis ? 1 : 0};
  // The axes became an input of the sum in opset 13, and of the others in 18.
  if (op == "ReduceSum" || opset_ == Opset::kStrings)
    return Apply(op, {value, IntConstant({axis})}, {keeps});
  return Apply(op, {value}, {{"axes", Ints{axis}}, keeps});
}

OnnxGraph::Value OnnxGraph::Slice(const Value& value, int64_t axis, int64_t first, int64_t end) {
  return Apply("Slice", {value, IntConstant({first}), IntConstant({end}), IntConstant({axis})});
}

OnnxGraph::Value OnnxGraph::Places(const Value& value, int64_t axis) {
  const Value size = Apply("Shape", {value}, {{"start", axis}, {"end", axis + 1}});
  return Apply("Range", {IntScalar(0), Apply("Squeeze", {size}), IntScalar(1)});
}

OnnxGraph::Value OnnxGraph::SumInto(const Value& shape, const Value& places, const Value& values) {
  const Value columns = Apply("Transpose", {values});
  const Value targets = Apply("Transpose", {Apply("Expand", {places, Apply("Shape", {columns})})});
  return Apply("ScatterElements", {Apply("ConstantOfShape", {shape}), targets, values},
               {{"reduction", "add"}});
}

OnnxGraph::Value OnnxGraph::Find(const Value& value, std::span<const uint64_t> keys,
                                 std::span<const uint32_t> results) {
  Ints positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::copy(results, positions.begin());
  Value found = Apply("LabelEncoder", {value},
                      {{"keys_int64s", Ints(keys.begin(), keys.end())},
                       {"values_int64s", std::move(positions)},
                       {"default_int64", -1}});
  model_->mutable_graph()->mutable_node()->rbegin()->set_domain(kMlDomain);
  // Only a model that needs the second domain asks a runtime for it.
  if (model_->opset_import_size() == 1) {
    onnx::OperatorSetIdProto& opset = *model_->add_opset_import();
    opset.set_domain(kMlDomain);
    opset.set_version(kMlOpset);
  }
  return found;
}

void OnnxGraph::SetProperty(std::string_view key, std::string value) {
  onnx::StringStringEntryProto& entry = *model_->add_metadata_props();
  entry.set_key(std::string(key));
  entry.set_value(std::move(value));
}

std::string OnnxGraph::Serialize() const {
  CheckSize(model_->ByteSizeLong());
  return model_->SerializeAsString();
}

OnnxGraph::Value OnnxGraph::NewName(std::string_view kind) {
  return fmt::format("{}_{}", kind, ++names_);
}

void OnnxGraph::CheckSize(uint64_t bytes) const {
  if (bytes <= most_bytes_) return;
  Fail<InputError>(
      "the model takes at least {} bytes, and an ONNX file holds {}; train it with a smaller "
      "$emb_dim or $ngrams, or load its weights.safetensors",
      bytes, most_bytes_);
}

}  // namespace rowhouse
