#include "models/text/tokenizer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "models/text/unicode.h"

namespace rowhouse {
namespace {

using Tokens = std::vector<std::string_view>;

// In the order of TokenizerKind.
constexpr std::array<std::string_view, 3> kTokenizerNames = {"unicode", "benchmark", "punctuation"};

constexpr bool IsAsciiWordByte(uint8_t c) {
  return (static_cast<uint8_t>((c | 0x20) - 'a') < 26) | (static_cast<uint8_t>(c - '0') < 10) |
         (c == '_');
}

constexpr bool IsAsciiPunctuation(uint8_t c) {
  return (static_cast<uint8_t>(c - '!') <= '~' - '!') & !IsAsciiWordByte(c);
}

// Bit i says whether byte i passes the test, for the first 64 bytes.
template <bool (*kTest)(uint8_t)>
uint64_t BitsOf(std::string_view text) {
  std::array<uint8_t, 64> flags{};
  std::memcpy(flags.data(), text.data(), std::min(text.size(), flags.size()));
  for (uint8_t& flag : flags) flag = kTest(flag);
  uint64_t bits = 0;
  for (size_t i = 0; i < flags.size(); i += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, &flags[i], sizeof(eight));
    // The product gathers the low bit of each byte in the top byte.
    bits |= (eight * 0x0102040810204080 >> 56) << i;
  }
  return bits;
}

// Finds the edges of words in bit masks, since a branch on each byte is mispredicted at every one.
void SplitAscii(std::string_view text, bool keeps_punctuation, Tokens& tokens) {
  bool in_word = false;
  size_t start = 0;
  for (size_t base = 0; base <= text.size(); base += 64) {
    const uint64_t bits = BitsOf<IsAsciiWordByte>(text.substr(base));
    const uint64_t marks = keeps_punctuation ? BitsOf<IsAsciiPunctuation>(text.substr(base)) : 0;
    for (uint64_t edges = (bits ^ (bits << 1 | in_word)) | marks; edges != 0; edges &= edges - 1) {
      const int bit = std::countr_zero(edges);
      const size_t edge = base + bit;
      if (in_word) tokens.emplace_back(text.data() + start, edge - start);
      if ((marks >> bit & 1) != 0) tokens.emplace_back(text.data() + edge, 1);
      start = edge;
      in_word = (bits >> bit & 1) != 0;
    }
  }
}

// The runs of Python's \w.
void SplitWords(std::string_view text, Tokens& tokens) {
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    const Character next = FirstCharacter(text.substr(at));
    if (ClassOf(next.code) != CharacterClass::kWord) {
      if (at > start) tokens.push_back(text.substr(start, at - start));
      start = at + next.size;
    }
    at += next.size;
  }
  if (start < text.size()) tokens.push_back(text.substr(start));
}

void SplitAsBenchmark(std::string_view text, Tokens& tokens) {
  if (text.empty() || ClassOf(FirstCharacter(text).code) != CharacterClass::kWord) {
    tokens.push_back(text.substr(0, 0));
  }
  if (text.empty()) return;
  IsAscii(text) ? SplitAscii(text, false, tokens) : SplitWords(text, tokens);
  if (tokens.back().end() != text.end()) tokens.push_back(text.substr(text.size()));
}

struct Script {
  int32_t first;
  int32_t last;
  Grouping grouping;
};

// The scripts that put no spaces between words, in ascending order.
constexpr auto kUnspacedScripts = std::to_array<Script>({
    {0x0E00, 0x0EFF, Grouping::kPairs},      // Thai, Lao
    {0x1000, 0x109F, Grouping::kPairs},      // Burmese
    {0x1780, 0x17FF, Grouping::kPairs},      // Khmer
    {0x3005, 0x3007, Grouping::kSingles},    // Ideographic repetition, closing and zero
    {0x3040, 0x30FF, Grouping::kPairs},      // Hiragana, katakana
    {0x3400, 0x9FFF, Grouping::kSingles},    // Chinese characters
    {0xF900, 0xFAFF, Grouping::kSingles},    // Their compatibility forms
    {0x20000, 0x3FFFF, Grouping::kSingles},  // Rare ones
});

// Each letter either starts a token or lengthens the last one.
void SplitByScript(std::string_view text, TokenizerKind tokenizer, Tokens& tokens) {
  Grouping grouping = Grouping::kNone;
  const char* previous_letter = nullptr;
  for (const char* at = text.begin(); at != text.end();) {
    const Character next = FirstCharacter({at, text.end()});
    const char* end = at + next.size;
    const CharacterClass kind = ClassOf(next.code);
    if (kind == CharacterClass::kMark) {
      if (grouping != Grouping::kNone) tokens.back() = {tokens.back().begin(), end};
    } else {
      const Grouping before = std::exchange(grouping, GroupingOf(next.code, kind, tokenizer));
      if (grouping == Grouping::kNone) {
        // It only parts words.
      } else if (grouping != before || grouping == Grouping::kSingles) {
        tokens.emplace_back(at, end);
      } else if (grouping == Grouping::kRuns || tokens.back().begin() == previous_letter) {
        tokens.back() = {tokens.back().begin(), end};
      } else {
        tokens.emplace_back(previous_letter, end);
      }
      previous_letter = at;
    }
    at = end;
  }
}

}  // namespace

Grouping GroupingOf(int32_t code, CharacterClass kind, TokenizerKind tokenizer) {
  if (kind == CharacterClass::kSymbol ||
      (kind == CharacterClass::kPunctuation && tokenizer == TokenizerKind::kPunctuation)) {
    return Grouping::kSingles;
  }
  if (kind != CharacterClass::kWord) return Grouping::kNone;
  for (const Script& script : kUnspacedScripts) {
    if (code < script.first) break;
    if (code <= script.last) return script.grouping;
  }
  return Grouping::kRuns;
}

std::string_view TokenizerName(TokenizerKind kind) {
  return kTokenizerNames.at(static_cast<size_t>(kind));
}

std::optional<TokenizerKind> TokenizerNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kTokenizerNames, name);
  if (found == kTokenizerNames.end()) return std::nullopt;
  return static_cast<TokenizerKind>(found - kTokenizerNames.begin());
}

std::span<const std::string_view> Tokenizer::Split(std::string_view text) {
  tokens_.clear();
  if (kind_ == TokenizerKind::kBenchmark) {
    SplitAsBenchmark(Strip(text), tokens_);
  } else {
    Fold(text, folded_);
    IsAscii(folded_) ? SplitAscii(folded_, kind_ == TokenizerKind::kPunctuation, tokens_)
                     : SplitByScript(folded_, kind_, tokens_);
  }
  return tokens_;
}

}  // namespace rowhouse
