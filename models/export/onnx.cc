#include "models/export/onnx.h"

#include <array>
#include <limits>

#include "models/export/onnx_graph.h"
#include "models/tagspace/conv_shape.h"
#include "models/text/ngram.h"
#include "ps/base/hash.h"

namespace rowhouse {
namespace {

using Ints = OnnxGraph::Ints;
using Value = OnnxGraph::Value;

constexpr int64_t kPadding = -1;

// Spells out in operators what TagRanker computes. In shapes, B is the number of texts, L their
// padded length, E emb_dim and H hid_dim.
class Translator {
 public:
  Translator(const InferenceModel& model, OnnxGraph& graph)
      : model_(model), config_(model.config()), graph_(graph) {}

  // [B, L] to [B, tags].
  Value Scores(const Value& text) {
    // More padding leaves no axis empty, however short the texts are.
    const Value ids = Padded(text, 0, config_.ngrams, kPadding);
    const Value vectors = config_.encoder == Encoder::kBag ? Bag(ids) : Convolution(ids);
    return graph_.Apply("MatMul", {Directions(vectors), TagDirections()});
  }

 private:
  Value Scalar(float value) { return graph_.FloatConstant(std::array{value}); }

  Value Padded(const Value& ids, int64_t left, int64_t right, int64_t id) {
    return graph_.Apply("Pad",
                        {ids, graph_.IntConstant({0, left, 0, right}), graph_.IntConstant({id})});
  }

  Value IsWord(const Value& ids) {
    return graph_.Apply("Greater", {ids, graph_.IntConstant({kPadding})});
  }

  Value Table(TagSpace::Table table, const Ints& shape) {
    return graph_.FloatConstant(model_.table(table), shape);
  }

  // [B, L] to [B, L, E]. Gather takes -1 for the last row, so a row of zeros is added there.
  Value Rows(TagSpace::Table table, const Value& ids) {
    const int64_t rows = std::ssize(model_.table(table)) / config_.emb_dim;
    return graph_.Apply("Gather", {Table(table, {rows + 1, config_.emb_dim}), ids});
  }

  Value SumOfRows(TagSpace::Table table, const Value& ids) {
    return graph_.Apply("ReduceSum", {Rows(table, ids), graph_.IntConstant({1})},
                        {{"keepdims", 0}});
  }

  Value Columns(const Value& matrix, int64_t first, int64_t end) {
    return graph_.Apply("Slice", {matrix, graph_.IntConstant({first}), graph_.IntConstant({end}),
                                  graph_.IntConstant({1})});
  }

  // Puts kEdgeId before each text, and in the place of the first padding after it.
  Value WithEdges(const Value& ids) {
    const Value previous = Padded(Columns(ids, 0, -1), 1, 0, kPadding);
    const Value is_end =
        graph_.Apply("And", {IsWord(previous), graph_.Apply("Not", {IsWord(ids)})});
    return Padded(graph_.Apply("Where", {is_end, graph_.IntConstant({kEdgeId}), ids}), 1, 0,
                  kEdgeId);
  }

  // ForEachNgram's keys. A run that reaches into the padding gets one that no table has.
  Value NgramKeys(const Value& ids) {
    const Value digits = graph_.Apply("Add", {WithEdges(ids), graph_.IntConstant({1})});
    const Value base = graph_.IntConstant({static_cast<int64_t>(kGoldenGamma)});
    std::vector<Value> keys;
    for (int64_t last = 1; last < config_.ngrams; ++last) {
      const Value shorter = Columns(keys.empty() ? digits : keys.back(), 0, -1);
      keys.push_back(graph_.Apply(
          "Add", {graph_.Apply("Mul", {shorter, base}), Columns(digits, last, INT64_MAX)}));
    }
    return graph_.Apply("Concat", keys, {{"axis", 1}});
  }

  // The sum has the direction of the mean, which is all that a cosine sees.
  Value Bag(const Value& ids) {
    Value words = SumOfRows(TagSpace::kTextEmb, ids);
    if (model_.ngram_keys().empty()) return words;
    const Value ngrams = graph_.Find(NgramKeys(ids), model_.ngram_keys());
    return graph_.Apply("Add", {words, SumOfRows(TagSpace::kNgramEmb, ngrams)});
  }

  // [B, L] to [B, H, L].
  Value Filtered(const Value& ids) {
    const ConvShape shape{
        .emb_dim = config_.emb_dim, .window = config_.win_size, .filters = config_.hid_dim};
    const auto left = static_cast<int64_t>(shape.left_padding());
    const auto channels_first = [this](const Value& value) {
      return graph_.Apply("Transpose", {value}, {{"perm", Ints{0, 2, 1}}});
    };
    const Value words = channels_first(Rows(TagSpace::kTextEmb, ids));
    const Value filters = channels_first(
        Table(TagSpace::kConvW, {config_.hid_dim, config_.win_size, config_.emb_dim}));
    return graph_.Apply("Conv", {words, filters, Table(TagSpace::kConvB, {config_.hid_dim})},
                        {{"pads", Ints{left, config_.win_size - 1 - left}}});
  }

  Value Convolution(const Value& ids) {
    const Value is_word = IsWord(ids);
    const Value at_words =
        graph_.Apply("Where", {graph_.Apply("Unsqueeze", {is_word, graph_.IntConstant({1})}),
                               Filtered(ids), Scalar(std::numeric_limits<float>::lowest())});
    const Value maxima =
        graph_.Apply("ReduceMax", {at_words}, {{"axes", Ints{2}}, {"keepdims", 0}});
    const Value vectors = graph_.Apply(
        "Gemm",
        {graph_.Apply("Tanh", {maxima}), Table(TagSpace::kFcW, {config_.emb_dim, config_.hid_dim}),
         Table(TagSpace::kFcB, {config_.emb_dim})},
        {{"transB", 1}});
    const Value has_words = graph_.CastToFloat(Columns(is_word, 0, 1));
    return graph_.Apply("Mul", {vectors, has_words});
  }

  // Scales each row to length 1; zeros stay zeros.
  Value Directions(const Value& vectors) {
    constexpr float kLeastLength = 1e-12F;
    const Value lengths = graph_.Apply("ReduceL2", {vectors}, {{"axes", Ints{1}}});
    return graph_.Apply("Div", {vectors, graph_.Apply("Max", {lengths, Scalar(kLeastLength)})});
  }

  // [E, tags]. Runtimes work this out once, as they load the model.
  Value TagDirections() {
    const Value tags = Table(TagSpace::kTagEmb, {config_.tags, config_.emb_dim});
    return graph_.Apply("Transpose", {Directions(tags)}, {{"perm", Ints{1, 0}}});
  }

  const InferenceModel& model_;
  const TagSpaceConfig& config_;
  OnnxGraph& graph_;
};

}  // namespace

std::string ToOnnx(const InferenceModel& model, uint64_t most_bytes) {
  OnnxGraph graph("TagSpace", most_bytes);
  const Value text = graph.IntInput("text", {"batch", "words"});
  const Value pos_tag = graph.IntInput("pos_tag", {"batch", 1});
  const Value scores = Translator(model, graph).Scores(text);
  graph.FloatOutput("cos_pos", graph.Apply("GatherElements", {scores, pos_tag}, {{"axis", 1}}),
                    {"batch", 1});
  graph.FloatOutput("scores", scores, {"batch", model.config().tags});
  if (const TextNames* names = model.names()) {
    graph.SetProperty("words", names->words.Serialize());
    graph.SetProperty("tags", names->tags.Serialize());
  }
  return graph.Serialize();
}

}  // namespace rowhouse
