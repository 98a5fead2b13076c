// Text to tokens. Saved models name their tokeniser, so the tokens of a kind never change.
#ifndef MODELS_TEXT_TOKENIZER_H_
#define MODELS_TEXT_TOKENIZER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/unicode.h"

namespace rowhouse {

enum class TokenizerKind : uint8_t {
  // Words of the NFKC-normalised, case-folded text. A Chinese character or a pictograph is a token
  // by itself; kana, Thai, Lao, Khmer and Burmese give overlapping pairs of letters.
  kUnicode,
  // Python's re.split(r'\W+', text.strip()): case is kept, and so are empty tokens at the ends.
  kBenchmark,
  // As kUnicode, but each mark of punctuation and each other sign is a token too.
  kPunctuation,
};

// As flags and files spell it.
std::string_view TokenizerName(TokenizerKind kind);
std::optional<TokenizerKind> TokenizerNamed(std::string_view name);

// How characters become tokens: not at all, by runs, by overlapping pairs, or each by itself.
enum class Grouping : uint8_t { kNone, kRuns, kPairs, kSingles };

// For a character of folded text, other than a mark.
Grouping GroupingOf(int32_t code, CharacterClass kind, TokenizerKind tokenizer);

// Holds scratch memory, so it is for one thread at a time.
class Tokenizer {
 public:
  explicit Tokenizer(TokenizerKind kind) : kind_(kind) {}

  // Takes any bytes; those that are not UTF-8 part words. The tokens are valid until the next call,
  // and while `text` is.
  std::span<const std::string_view> Split(std::string_view text);

 private:
  TokenizerKind kind_;
  std::string folded_;
  std::vector<std::string_view> tokens_;
};

}  // namespace rowhouse

#endif  // MODELS_TEXT_TOKENIZER_H_
