#include "models/click/click_onnx.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "models/export/onnx.h"
#include "models/export/onnx_graph.h"

namespace rowhouse {
namespace {

using Ints = OnnxGraph::Ints;
using Value = OnnxGraph::Value;

class ClickTranslator {
 public:
  ClickTranslator(const ClickModel& model, const ClickWeights& weights, OnnxGraph& graph)
      : model_(model), weights_(weights), graph_(graph), width_(weights.config.width()) {}

  // [batch]
  Value Probabilities() {
    if (const auto keyed = ColumnsThat(&Column::has_keys); !keyed.empty())
      Pool(keyed, KeyTerms(keyed));
    if (const auto numeric = ColumnsThat(&Column::has_number); !numeric.empty())
      Pool(numeric, NumberTerms(numeric));
    const Value pooled = graph_.Apply("Sum", pooled_);
    const Value sums = Sum(pooled, 1);
    const Value twice_pairs =
        graph_.Apply("Sub", {Times(sums, sums), graph_.Apply("Sum", squares_)});
    std::vector<Value> parts = {
        graph_.FloatConstant(weights_.tables[ClickModel::kBias]),
        Sum(graph_.Slice(sums, 1, 0, 1), 1),
        Times(Sum(graph_.Slice(twice_pairs, 1, 1, width_), 1), HalfPairScale())};
    if (model_.layers() > 0) parts.push_back(Deep(pooled));
    return graph_.Apply("Sigmoid", {graph_.Apply("Sum", parts)});
  }

 private:
  struct Field {
    const Column* column;
    size_t index;
  };

  std::vector<Field> ColumnsThat(bool (Column::*has)() const) const {
    std::vector<Field> found;
    for (size_t field = 0; const Column& column : weights_.config.columns->all) {
      if ((column.*has)()) found.push_back({&column, field});
      field += column.is_field() ? 1 : 0;
    }
    return found;
  }

  Value Scalar(float value) { return graph_.FloatConstant(std::array{value}); }
  Value Times(const Value& a, const Value& b) { return graph_.Apply("Mul", {a, b}); }
  Value Sum(const Value& value, int64_t axis) {
    return graph_.Reduce("ReduceSum", value, axis, false);
  }

  // Terms are [batch, columns, items, width].
  Value KeyTerms(const std::vector<Field>& fields) {
    const OnnxGraph::Shape shape = {"batch", std::ssize(fields), "items"};
    const Value keys = graph_.IntInput("keys", shape);
    // A key without a row is found at -1, where a row of zeros is added.
    const Value table =
        graph_.FloatConstant(weights_.tables.back(), {std::ssize(weights_.keys) + 1, width_});
    const Value found =
        weights_.keys.empty() ? Times(keys, graph_.IntScalar(0)) : graph_.Find(keys, weights_.keys);
    if (weights_.config.columns->layout != ClickLayout::kTable)
      sparse_weights_ = Squashed(graph_.FloatInput("values", shape));
    const Value factors = sparse_weights_.empty() ? ListWeights(keys) : sparse_weights_;
    return Times(graph_.Apply("Gather", {table, found}), graph_.Unsqueeze(factors, 3));
  }

  Value ListWeights(const Value& keys) {
    const Value is_item = graph_.CastToFloat(
        graph_.Apply("Not", {graph_.Apply("Equal", {keys, graph_.IntScalar(0)})}));
    const Value items =
        graph_.Apply("Max", {graph_.Reduce("ReduceSum", is_item, 2, true), Scalar(1)});
    return graph_.Apply("Div", {is_item, graph_.Apply("Sqrt", {items})});
  }

  Value HalfPairScale() {
    const Value squares = sparse_weights_.empty()
                              ? Scalar(model_.table_squares())
                              : Sum(Sum(Times(sparse_weights_, sparse_weights_), 2), 1);
    return graph_.Apply("Div",
                        {Scalar(ClickModel::kFullPairsUpTo / 2),
                         graph_.Apply("Max", {squares, Scalar(ClickModel::kFullPairsUpTo)})});
  }

  // As SparseWeight in worker/data/click/row_coder.cc.
  Value Squashed(const Value& values) {
    const Value size = graph_.Apply("Add", {graph_.Apply("Abs", {values}), Scalar(1)});
    return Times(graph_.Apply("Sign", {values}),
                 Times(graph_.Apply("Log", {size}), Scalar(std::numbers::log2e_v<float>)));
  }

  Value NumberTerms(const std::vector<Field>& fields) {
    constexpr int64_t kEdges = ClickColumns::kMostEdges;
    Floats edges(fields.size() * kEdges, INFINITY);
    Ints first_bins;
    Ints empty_bins;
    for (int64_t bin = 0; const Field& field : fields) {
      std::ranges::copy(field.column->edges, &edges[first_bins.size() * kEdges]);
      first_bins.push_back(bin);
      bin += static_cast<int64_t>(field.column->bins());
      empty_bins.push_back(bin - 1);
    }
    const Value numbers = graph_.FloatInput("numbers", {"batch", std::ssize(fields)});
    const Value above = graph_.Apply(
        "Greater",
        {graph_.Unsqueeze(numbers, 2), graph_.FloatConstant(edges, {std::ssize(fields), kEdges})});
    const Value filled =
        graph_.Apply("Add", {Sum(graph_.CastToInt(above), 2), graph_.IntConstant(first_bins)});
    const Value bins = graph_.Apply(
        "Where", {graph_.Apply("IsNaN", {numbers}), graph_.IntConstant(empty_bins), filled});
    Floats rows(model_.bins() * width_);
    model_.SmoothBins(weights_.tables[ClickModel::kBins].data(), rows.data());
    const Value table = graph_.FloatConstant(rows, {static_cast<int64_t>(model_.bins()), width_});
    return graph_.Unsqueeze(graph_.Apply("Gather", {table, bins}), 2);
  }

  // A matrix of zeros and ones takes each column's sum to its field.
  void Pool(const std::vector<Field>& fields, const Value& terms) {
    Floats places(model_.fields() * fields.size(), 0.0F);
    for (size_t i = 0; i < fields.size(); ++i) places[fields[i].index * fields.size() + i] = 1;
    const Value matrix =
        graph_.FloatConstant(places, {static_cast<int64_t>(model_.fields()), std::ssize(fields)});
    pooled_.push_back(graph_.Apply("MatMul", {matrix, Sum(terms, 2)}));
    squares_.push_back(Sum(Sum(Times(terms, terms), 2), 1));
  }

  Value Deep(const Value& pooled) {
    Value values = graph_.Apply("Flatten", {pooled});
    for (size_t layer = 0; layer < model_.layers(); ++layer) {
      const size_t table = model_.first_layer() + layer;
      const auto inputs = static_cast<int64_t>(model_.Tables()[table].rows - 1);
      const int64_t outputs = model_.Tables()[table].width;
      const std::span<const float> all = weights_.tables[table];
      if (layer > 0) values = graph_.Apply("Relu", {values});
      values = graph_.Apply(
          "Gemm", {values, graph_.FloatConstant(all.first(inputs * outputs), {inputs, outputs}),
                   graph_.FloatConstant(all.last(outputs), {outputs})});
    }
    return Sum(values, 1);
  }

  const ClickModel& model_;
  const ClickWeights& weights_;
  OnnxGraph& graph_;
  const int64_t width_;
  // From the keys and from the numbers: [batch, fields, width], and [batch, width].
  std::vector<Value> pooled_;
  std::vector<Value> squares_;
  // Only for libsvm and libffm.
  Value sparse_weights_;
};

}  // namespace

std::string ToOnnx(const ClickModel& model, const ClickWeights& weights) {
  OnnxGraph graph(ShapingSettings(weights.config)[0].value, kMostOnnxBytes);
  graph.FloatOutput("probability", ClickTranslator(model, weights, graph).Probabilities(),
                    {"batch"});
  graph.SetProperty("columns", weights.config.columns->ToJson());
  return graph.Serialize();
}

}  // namespace rowhouse
