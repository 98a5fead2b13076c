#include "models/export/onnx.h"

#include <array>
#include <limits>
#include <optional>

#include "models/export/onnx_graph.h"
#include "models/export/onnx_words.h"
#include "models/tagspace/bag_features.h"
#include "models/tagspace/conv_shape.h"
#include "models/text/ngram.h"
#include "ps/base/fail.h"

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

  // [B, L] to [B, tags]. `unknown` is for a model with subwords that is given text.
  Value Scores(const Value& text, const std::optional<OnnxUnknownWords>& unknown = {}) {
    // More padding leaves no axis empty, however short the texts are.
    const Value ids = Padded(text, 0, config_.ngrams, kPadding);
    const Value directions = Directions(config_.is_weighted() ? WeightedBag(ids, unknown)
                                        : config_.encoder == Encoder::kBag ? Bag(ids)
                                                                           : Convolution(ids));
    return config_.has_axes() ? directions : graph_.Apply("MatMul", {directions, TagDirections()});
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

  Value Table(size_t table, const Ints& shape) {
    return graph_.FloatConstant(model_.table(table), shape);
  }

  // [B, L] to [B, L, E]. Gather takes -1 for the last row, so a row of zeros is added there.
  Value Rows(size_t table, const Value& ids) {
    const int64_t rows = std::ssize(model_.table(table)) / config_.emb_dim;
    return graph_.Apply("Gather", {Table(table, {rows + 1, config_.emb_dim}), ids});
  }

  Value Sum(const Value& value) {
    return graph_.Reduce("ReduceSum", value, 1, /*keeps_axis=*/false);
  }
  Value Columns(const Value& matrix, int64_t first, int64_t end) {
    return graph_.Slice(matrix, 1, first, end);
  }
  Value Add(const Value& a, const Value& b) { return graph_.Apply("Add", {a, b}); }
  Value Mul(const Value& a, const Value& b) { return graph_.Apply("Mul", {a, b}); }
  Value Div(const Value& a, const Value& b) { return graph_.Apply("Div", {a, b}); }

  // [B, 1]: 1 for a text that has a word, and otherwise 0.
  Value HasWords(const Value& ids) { return graph_.CastToFloat(Columns(IsWord(ids), 0, 1)); }

  // Puts kEdgeId before each text, and in the place of the first padding after it.
  Value WithEdges(const Value& ids) {
    const Value previous = Padded(Columns(ids, 0, -1), 1, 0, kPadding);
    const Value is_end =
        graph_.Apply("And", {IsWord(previous), graph_.Apply("Not", {IsWord(ids)})});
    return Padded(graph_.Apply("Where", {is_end, graph_.IntConstant({kEdgeId}), ids}), 1, 0,
                  kEdgeId);
  }

  // [B, runs, E]: the rows of ForEachNgram's keys.
  Value NgramRows(const Value& ids) {
    const Value keys =
        RunKeys(graph_, Add(WithEdges(ids), graph_.IntConstant({1})), 2, config_.ngrams);
    return Rows(TagSpace::NgramTableOf(config_), graph_.Find(keys, model_.ngram_keys()));
  }

  // The sum has the direction of the mean, which is all that a cosine sees.
  Value Bag(const Value& ids) {
    const Value words = Sum(Rows(TagSpace::kTextEmb, ids));
    return model_.ngram_keys().empty() ? words : Add(words, Sum(NgramRows(ids)));
  }

  // [B, L]: how often the word at each place comes in its text.
  Value Counts(const Value& ids) {
    const Value strides = Add(Mul(Columns(ids, 0, 1), graph_.IntConstant({0})),
                              graph_.IntConstant({config_.words + 1}));
    const Value apart = Add(ids, graph_.Apply("CumSum", {strides, graph_.IntScalar(0)}));
    const std::vector<Value> unique = graph_.ApplyFor(4, "Unique", {apart});
    const Value counts = graph_.Apply("Gather", {unique[3], unique[2]});
    return graph_.CastToFloat(graph_.Apply("Reshape", {counts, graph_.Apply("Shape", {ids})}));
  }

  // [B, runs], in the order of NgramRows. A run that reaches into the padding weighs 0.
  Value NgramWeights(const Value& ids, const Value& idfs) {
    const Value edged = WithEdges(ids);
    const Value is_edge = graph_.Apply("Equal", {edged, graph_.IntConstant({kEdgeId})});
    const Value shifted = graph_.Apply("Pad", {idfs, graph_.IntConstant({0, 1, 0, 0})});
    const Value places = graph_.Apply("Where", {is_edge, Scalar(1), shifted});
    Value sums = places;
    std::vector<Value> weights;
    for (int64_t last = 1; last < config_.ngrams; ++last) {
      const Value ends = Columns(places, last, INT64_MAX);
      sums = Add(Columns(sums, 0, -1), ends);
      weights.push_back(
          Mul(Div(sums, Scalar(static_cast<float>(last + 1))), graph_.Apply("Sign", {ends})));
    }
    return graph_.Apply("Concat", weights, {{"axis", 1}});
  }

  // As BagEncoder has it.
  Value WeightedBag(const Value& ids, const std::optional<OnnxUnknownWords>& unknown) {
    const auto weighted_sum = [&](const Value& weights, const Value& rows) {
      return Sum(Mul(graph_.Unsqueeze(weights, 2), rows));
    };
    Floats idf_of_word(config_.words);
    for (uint32_t word = 0; word < config_.words; ++word) idf_of_word[word] = IdfOf(config_, word);
    const Value idfs =
        graph_.Apply("Gather", {graph_.FloatConstant(idf_of_word, {config_.words + 1}), ids});
    const Value counts = Counts(ids);
    const Value weights = Mul(idfs, Add(Scalar(1), graph_.Apply("Log", {counts})));
    // Each of a word's places carries its share.
    const Value shares = Div(weights, counts);
    Value sum = weighted_sum(shares, Rows(TagSpace::kTextEmb, ids));
    Value squares = Sum(Mul(shares, weights));
    Value answered = HasWords(ids);
    if (config_.has_ngrams()) {
      const Value of_ngrams = NgramWeights(ids, idfs);
      squares = Add(squares, Sum(Mul(of_ngrams, of_ngrams)));
      if (!model_.ngram_keys().empty()) sum = Add(sum, weighted_sum(of_ngrams, NgramRows(ids)));
    }
    if (unknown) {
      const float idf = IdfOf(config_, config_.words);
      sum = Add(sum, Mul(unknown->subword_sums, Scalar(idf * SubwordIndex::kWeight)));
      squares = Add(squares, Mul(unknown->count, Scalar(idf * idf)));
      answered = graph_.Apply("Sign", {Add(answered, graph_.Unsqueeze(unknown->recognised, 1))});
    }
    const Value lengths = graph_.Apply("Sqrt", {graph_.Apply("Max", {squares, Scalar(1e-12F)})});
    Value vectors = Div(sum, graph_.Unsqueeze(lengths, 1));
    if (config_.has_axes()) vectors = Add(vectors, Table(TagSpace::kTagEmb, {config_.tags}));
    return Mul(vectors, answered);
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
    const Value at_words = graph_.Apply("Where", {graph_.Unsqueeze(is_word, 1), Filtered(ids),
                                                  Scalar(std::numeric_limits<float>::lowest())});
    const Value maxima = graph_.Reduce("ReduceMax", at_words, 2, /*keeps_axis=*/false);
    const Value vectors = graph_.Apply(
        "Gemm",
        {graph_.Apply("Tanh", {maxima}), Table(TagSpace::kFcW, {config_.emb_dim, config_.hid_dim}),
         Table(TagSpace::kFcB, {config_.emb_dim})},
        {{"transB", 1}});
    return Mul(vectors, HasWords(ids));
  }

  // Scales each row to length 1; zeros stay zeros.
  Value Directions(const Value& vectors) {
    constexpr float kLeastLength = 1e-12F;
    const Value lengths = graph_.Reduce("ReduceL2", vectors, 1, /*keeps_axis=*/true);
    return Div(vectors, graph_.Apply("Max", {lengths, Scalar(kLeastLength)}));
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

std::string ToOnnxOfText(const InferenceModel& model) {
  if (model.names() == nullptr || model.names()->tokenizer == TokenizerKind::kBenchmark) {
    Fail<InputError>(
        "this model {}, so its graph cannot take text; export it with $onnx_input=ids",
        model.names() == nullptr ? "knows ids but no words" : "has the benchmark's tokeniser");
  }
  OnnxGraph graph("TagSpace", kMostOnnxBytes, OnnxGraph::Opset::kStrings);
  const OnnxWords words = FindWords(graph, graph.StringInput("text", {"batch"}), model);
  const Value scores = Translator(model, graph).Scores(words.ids, words.unknown);
  graph.FloatOutput("scores", graph.Slice(scores, 0, 0, -1), {"batch", model.config().tags});
  graph.SetProperty("tags", model.names()->tags.Serialize());
  return graph.Serialize();
}

}  // namespace rowhouse
