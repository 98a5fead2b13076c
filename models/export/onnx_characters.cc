#include "models/export/onnx_characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/text/unicode.h"

namespace rowhouse {
namespace {

// A character as it is written, and what folding makes of it.
struct Letter {
  std::string written;
  std::vector<int32_t> folded;
};

constexpr int64_t kLongestFolding = 3;
// A character that Unicode will never assign.
constexpr int32_t kForeign = 0x10FFFF;

std::string Utf8Of(int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data())};
}

// What people type in the place of a folded character: capitals, typographic signs, wide forms,
// variation selectors and the like. Each one costs time, so rare forms are left out.
bool IsCommonForm(int32_t code) {
  return code < 0x180 || (code >= 0x370 && code < 0x530) || code == 0xE33 || code == 0xEB3 ||
         (code >= 0x1E00 && code < 0x1F00) || (code >= 0x2009 && code <= 0x202F) ||
         code == 0x2122 || code == 0x3000 || code == 0xFE0E || code == 0xFE0F || code == 0xFEFF ||
         (code > 0xFF00 && code < 0xFF5F);
}

// The space comes first, since it cuts texts into short pieces.
std::vector<Letter> AlphabetOf(const Vocabulary& words) {
  std::set<int32_t> used = {'\t', '\n', '\r'};
  for (int32_t code = ' '; code <= '~'; ++code) used.insert(code);
  for (uint32_t word = 0; word < words.size(); ++word)
    std::ranges::copy(CodesOf(words.Name(word)), std::inserter(used, used.end()));
  std::vector<Letter> alphabet = {{" ", {' '}}};
  std::string folded;
  for (int32_t code = 1; code <= std::max(0xFFFF, *used.rbegin()); ++code) {
    if (code == ' ' || code == kForeign || !(used.contains(code) || IsCommonForm(code))) continue;
    Fold(Utf8Of(code), folded);
    const Letter letter{Utf8Of(code), CodesOf(folded)};
    if (letter.folded.size() <= kLongestFolding &&
        std::ranges::all_of(letter.folded, [&](int32_t one) { return used.contains(one); }))
      alphabet.push_back(letter);
  }
  return alphabet;
}

// Pieces of text, each with the number of the letter that follows it.
struct Pieces {
  OnnxGraph::Value strings;
  OnnxGraph::Value followers;
};

Pieces CutAt(OnnxGraph& graph, const Pieces& pieces, const std::string& delimiter, int64_t number) {
  const auto parts = graph.ApplyFor(2, "StringSplit", {pieces.strings}, {{"delimiter", delimiter}});
  const auto one = graph.IntConstant({1});
  // An empty piece has no parts, and stays one piece.
  const auto last =
      graph.Unsqueeze(graph.Apply("Sub", {graph.Apply("Max", {parts[1], one}), one}), 1);
  const auto places = graph.Places(parts[0], 1);
  const auto exists = graph.Flatten(graph.Apply("LessOrEqual", {places, last}));
  const auto followers =
      graph.Apply("Where", {graph.Apply("Equal", {places, last}),
                            graph.Unsqueeze(pieces.followers, 1), graph.IntConstant({number})});
  return {graph.Apply("Compress", {parts[0], exists}),
          graph.Apply("Compress", {followers, exists})};
}

// Two tables with kLongestFolding columns and a row for each letter. An empty cell has -1.
struct Foldings {
  void Add(std::span<const int32_t> folded, TokenizerKind tokenizer) {
    for (const int32_t code : folded) {
      const CharacterClass kind = ClassOf(code);
      codes.push_back(code);
      groupings.push_back(kind == CharacterClass::kMark
                              ? OnnxCharacters::kMark
                              : static_cast<int64_t>(GroupingOf(code, kind, tokenizer)));
    }
    codes.resize(++rows * kLongestFolding, -1);
    groupings.resize(codes.size(), -1);
  }

  // Adds a row that stands for no letter of the alphabet, and returns its number.
  int64_t AddOwn(int64_t code, Grouping grouping) {
    Add({}, {});
    *(codes.end() - kLongestFolding) = code;
    *(groupings.end() - kLongestFolding) = static_cast<int64_t>(grouping);
    return rows - 1;
  }

  OnnxGraph::Ints codes;
  OnnxGraph::Ints groupings;
  int64_t rows = 0;
};

}  // namespace

OnnxCharacters SplitIntoCharacters(OnnxGraph& graph, const OnnxGraph::Value& texts,
                                   const TextNames& names) {
  using Value = OnnxGraph::Value;
  const std::vector<Letter> alphabet = AlphabetOf(names.words);
  Foldings foldings;
  for (const Letter& letter : alphabet) foldings.Add(letter.folded, names.tokenizer);
  const auto add = [&](int64_t code, Grouping grouping) {
    return graph.IntConstant({foldings.AddOwn(code, grouping)});
  };

  Pieces pieces{
      graph.Apply("Concat", {texts, graph.StringConstant(Utf8Of(kForeign))}, {{"axis", 0}}), {}};
  pieces.followers = graph.Apply("Expand", {add(OnnxCharacters::kEndOfText, Grouping::kNone),
                                            graph.Apply("Shape", {pieces.strings})});
  for (int64_t number = 0; const Letter& letter : alphabet)
    pieces = CutAt(graph, pieces, letter.written, number++);

  // What is left of the pieces is foreign to the model.
  Value foreign = add(kForeign, Grouping::kSingles);
  const std::array<std::pair<std::string, Value>, 3> kinds = {{
      {R"([^\PL\p{Han}][\pL\pN\pM]*)", add(kForeign, Grouping::kRuns)},
      {names.tokenizer == TokenizerKind::kPunctuation ? R"([\pZ\p{Cc}]+)" : R"([\pZ\p{Cc}\pP]+)",
       add(kForeign, Grouping::kNone)},
      {"", add(-1, Grouping::kNone)},
  }};
  for (const auto& [pattern, letter] : kinds) {
    const Value matches =
        graph.Apply("RegexFullMatch", {pieces.strings}, {{"pattern", "(?:" + pattern + ")"}});
    foreign = graph.Apply("Where", {matches, letter, foreign});
  }
  const Value in_turn = graph.Flatten(
      graph.Apply("Concat", {graph.Unsqueeze(foreign, 1), graph.Unsqueeze(pieces.followers, 1)},
                  {{"axis", 1}}));
  const Value letters = graph.Apply("Concat", {graph.IntConstant({0}), in_turn}, {{"axis", 0}});

  const auto cells = [&](const OnnxGraph::Ints& table) {
    return graph.Flatten(graph.Apply(
        "Gather", {graph.IntConstant(table, {foldings.rows, kLongestFolding}), letters}));
  };
  const Value codes = cells(foldings.codes);
  const Value filled = graph.Apply("Greater", {codes, graph.IntConstant({-1})});
  return {graph.Apply("Compress", {codes, filled}),
          graph.Apply("Compress", {cells(foldings.groupings), filled})};
}

}  // namespace rowhouse
