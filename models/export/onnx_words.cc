#include "models/export/onnx_words.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "models/export/onnx_characters.h"
#include "models/text/unicode.h"
#include "ps/base/hash.h"
#include "ps/table/key_set.h"

namespace rowhouse {
namespace {

// A token is spelt in this many digits: the code plus one of an edge, of each of its characters and
// of another edge, and then zeros. A longer one is cut short.
constexpr int64_t kDigits = SubwordIndex::kLongestWord + 2;
constexpr int64_t kEdgeDigit = SubwordIndex::kEdge + 1;

// A token is found by the sum of its digits, each times this.
uint64_t FactorOf(size_t place) { return Mix(place + 1) | 1; }

uint64_t SpellingKeyOf(std::string_view word) {
  std::vector<int32_t> codes = CodesOf(word);
  codes.insert(codes.begin(), SubwordIndex::kEdge);
  codes.push_back(SubwordIndex::kEdge);
  uint64_t key = 0;
  for (size_t place = 0; place < std::min<size_t>(codes.size(), kDigits); ++place)
    key += FactorOf(place) * (codes[place] + 1);
  return key;
}

// In shapes, T is the number of tokens in all texts.
class GraphTokenizer {
 public:
  using Value = OnnxGraph::Value;

  GraphTokenizer(OnnxGraph& graph, const Value& texts, const InferenceModel& model)
      : graph_(graph), model_(model), batch_(Op("Add", graph.Apply("Shape", {texts}), 1)) {
    const OnnxCharacters characters = SplitIntoCharacters(graph, texts, *model.names());
    const auto [starts, ends] = TokenBounds(characters.groupings);
    const Value is_end = graph.CastToInt(Op("Equal", characters.codes, OnnxCharacters::kEndOfText));
    text_of_ = Op("Gather", Op("CumSum", is_end, graph.IntScalar(0)), starts);
    lengths_ = Op("Sub", ends, starts);
    digits_ = Spell(characters.codes, starts);
    ids_ = LookUp();
  }

  Value KnownIds() {
    const Value known = Op("Greater", ids_, -1);
    const Value texts = Op("Compress", text_of_, known);
    const Value counts = graph_.CastToInt(CountInTexts(known));
    const Value firsts = graph_.Apply("CumSum", {counts, graph_.IntScalar(0)}, {{"exclusive", 1}});
    const Value places = Op("Sub", graph_.Places(texts, 0), Op("Gather", firsts, texts));
    const Value width = Op("Add", graph_.Reduce("ReduceMax", counts, 0, /*keeps_axis=*/true), 1);
    const Value padding = Op("Expand", graph_.IntConstant({-1}), Op("Mul", batch_, width));
    const Value cells = Op("Add", Op("Mul", texts, width), places);
    const Value ids =
        graph_.Apply("ScatterElements", {padding, cells, Op("Compress", ids_, known)});
    return Op("Reshape", ids, Joined(batch_, width));
  }

  OnnxUnknownWords UnknownWords() {
    const SubwordIndex& subwords = model_.subwords();
    const Value unknown = Op("Equal", ids_, -1);
    const Value texts = Op("Compress", text_of_, unknown);
    const Value lengths = Op("Min", Op("Compress", lengths_, unknown), kDigits - 1);
    const Value is_short = graph_.Unsqueeze(graph_.CastToInt(Op("Less", lengths, kDigits - 1)), 1);
    const Value digits =
        Op("Mul", graph_.Apply("Compress", {digits_, unknown}, {{"axis", 0}}), is_short);
    const Value keys =
        RunKeys(graph_, digits, subwords.lengths().shortest, subwords.lengths().longest);
    const Value rows = graph_.Find(keys, subwords.keys(), subwords.rows_of_keys());
    const Value found = Op("Greater", rows, -1);
    const Value enough =
        Op("Gather", graph_.FloatConstant(EnoughByLength(subwords.lengths()), {kDigits}), lengths);
    const Value recognised = Op(
        "GreaterOrEqual", graph_.Reduce("ReduceSum", graph_.CastToFloat(found), 1, false), enough);

    // A word has each row once.
    const int64_t stride = subwords.rows();
    const Value pairs =
        Op("Add", rows, graph_.Unsqueeze(Op("Mul", graph_.Places(rows, 0), stride), 1));
    const Value distinct = graph_.Apply("Unique", {Op("Compress", pairs, graph_.Flatten(found))});
    const int64_t width = model_.config().emb_dim;
    const Value table = graph_.FloatConstant(model_.table(TagSpace::kSubwordEmb), {stride, width});
    return {CountInTexts(unknown), graph_.SumInto(batch_, texts, graph_.CastToFloat(recognised)),
            graph_.SumInto(Joined(batch_, graph_.IntConstant({width})),
                           Op("Gather", texts, Op("Div", distinct, stride)),
                           Op("Gather", table, Op("Mod", distinct, stride)))};
  }

 private:
  Value Op(std::string_view op, const Value& a, const Value& b) { return graph_.Apply(op, {a, b}); }
  Value Op(std::string_view op, const Value& a, int64_t b) {
    return Op(op, a, graph_.IntConstant({b}));
  }
  Value Joined(const Value& a, const Value& b) {
    return graph_.Apply("Concat", {a, b}, {{"axis", 0}});
  }

  // For each text, how many of its tokens are among the chosen ones.
  Value CountInTexts(const Value& chosen) {
    return graph_.SumInto(batch_, text_of_, graph_.CastToFloat(chosen));
  }

  // Where each token starts and ends among the characters. A mark goes with the letter before it.
  std::pair<Value, Value> TokenBounds(const Value& groupings) {
    const Value is_letter = Op("Less", groupings, OnnxCharacters::kMark);
    const Value places = Op("Compress", graph_.Places(groupings, 0), is_letter);
    const Value letters = Op("Compress", groupings, is_letter);
    // Of all letters but the first and the last, which are in no token: what lies `offset` away.
    const auto near = [&](const Value& list, int64_t offset) {
      return graph_.Slice(list, 0, 1 + offset, offset == 1 ? INT64_MAX : offset - 1);
    };
    const auto is = [&](Grouping grouping, int64_t offset) {
      return Op("Equal", near(letters, offset), static_cast<int64_t>(grouping));
    };
    const auto is_not = [&](Grouping grouping, int64_t offset) {
      return graph_.Apply("Not", {is(grouping, offset)});
    };
    // Whether a letter is the last of a token in that direction.
    const auto bounds = [&](int64_t outward) {
      const Value of_run = Op("And", is(Grouping::kRuns, 0), is_not(Grouping::kRuns, outward));
      const Value of_pair =
          Op("And", is(Grouping::kPairs, 0),
             Op("Or", is(Grouping::kPairs, -outward), is_not(Grouping::kPairs, outward)));
      return Op("Or", is(Grouping::kSingles, 0), Op("Or", of_run, of_pair));
    };
    return {Op("Compress", near(places, 0), bounds(-1)),
            Op("Compress", near(places, 1), bounds(1))};
  }

  // [T, kDigits].
  Value Spell(const Value& codes, const Value& starts) {
    OnnxGraph::Ints offsets(kDigits);
    std::iota(offsets.begin(), offsets.end(), -1);
    const Value offset = graph_.IntConstant(offsets);
    const Value length = graph_.Unsqueeze(lengths_, 1);
    const Value inside = Op("Add", graph_.Unsqueeze(starts, 1), Op("Min", offset, length));
    const Value digits = Op("Mul", Op("Add", Op("Gather", codes, inside), 1),
                            graph_.CastToInt(Op("Less", offset, length)));
    const Value is_edge = Op("Or", Op("Equal", offset, length), Op("Equal", offset, -1));
    return graph_.Apply("Where", {is_edge, graph_.IntConstant({kEdgeDigit}), digits});
  }

  // [T]: the id, or -1.
  Value LookUp() {
    const Vocabulary& words = model_.names()->words;
    KeySet keys;
    keys.Reset(words.size());
    std::vector<uint32_t> ids;
    for (uint32_t word = 0; word < words.size(); ++word) {
      if (keys.Add(SpellingKeyOf(words.Name(word))) == ids.size()) ids.push_back(word);
    }
    OnnxGraph::Ints factors(kDigits);
    for (size_t place = 0; place < factors.size(); ++place)
      factors[place] = static_cast<int64_t>(FactorOf(place));
    return graph_.Find(Op("MatMul", digits_, graph_.IntConstant(factors)), keys.keys(), ids);
  }

  // By a word's length: how many of its n-grams must be known for it to be recognised.
  static std::vector<float> EnoughByLength(SubwordLengths lengths) {
    std::vector<float> enough(kDigits);
    for (int64_t length = 0; length < kDigits; ++length) {
      int64_t all = 0;
      for (int64_t n = lengths.shortest; n <= lengths.longest; ++n)
        all += n == 1 ? length : std::max<int64_t>(length + 3 - n, 0);
      enough[length] = std::max(1.0F, SubwordIndex::kTellingShare * static_cast<float>(all));
    }
    return enough;
  }

  OnnxGraph& graph_;
  const InferenceModel& model_;
  // The number of texts, with the one that SplitIntoCharacters adds.
  Value batch_;
  // For each token.
  Value text_of_;
  Value lengths_;
  Value digits_;
  Value ids_;
};

}  // namespace

OnnxWords FindWords(OnnxGraph& graph, const OnnxGraph::Value& texts, const InferenceModel& model) {
  GraphTokenizer tokenizer(graph, texts, model);
  OnnxWords words{tokenizer.KnownIds(), std::nullopt};
  if (model.config().subword_rows > 0) words.unknown = tokenizer.UnknownWords();
  return words;
}

OnnxGraph::Value RunKeys(OnnxGraph& graph, const OnnxGraph::Value& digits, int64_t shortest,
                         int64_t longest) {
  const OnnxGraph::Value base = graph.IntConstant({static_cast<int64_t>(kGoldenGamma)});
  std::vector<OnnxGraph::Value> keys = {digits};
  for (int64_t last = 1; last < longest; ++last) {
    const OnnxGraph::Value shorter = graph.Apply("Mul", {graph.Slice(keys.back(), 1, 0, -1), base});
    keys.push_back(graph.Apply("Add", {shorter, graph.Slice(digits, 1, last, INT64_MAX)}));
  }
  return graph.Apply("Concat", {keys.begin() + shortest - 1, keys.end()}, {{"axis", 1}});
}

}  // namespace rowhouse
