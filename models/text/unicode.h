// The little of Unicode that tokenisers and readers need, over utf8proc.
#ifndef MODELS_TEXT_UNICODE_H_
#define MODELS_TEXT_UNICODE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// One step through UTF-8: a code point and its bytes, or one byte that belongs to none.
struct Character {
  static constexpr int32_t kInvalid = -1;

  int32_t code = kInvalid;
  uint32_t size = 1;
};

// The text must not be empty.
Character FirstCharacter(std::string_view text);

std::vector<int32_t> CodesOf(std::string_view text);

bool IsAscii(std::string_view text);

// Without the white space at both ends, as Python's str.strip() sees it.
std::string_view Strip(std::string_view text);

// These overwrite their output with the text's NFC form, or its NFKC_Casefold form. An invalid byte
// becomes a space.
void Compose(std::string_view text, std::string& composed);
void Fold(std::string_view text, std::string& folded);

enum class CharacterClass : uint8_t {
  kOther,
  // A letter, a number or the underscore: Python's \w.
  kWord,
  // An accent or a vowel sign, which belongs to the letter before it.
  kMark,
  // A pictograph, such as an emoji.
  kSymbol,
  // Punctuation, or a sign such as + and $.
  kPunctuation,
};

CharacterClass ClassOf(int32_t code);

}  // namespace rowhouse

#endif  // MODELS_TEXT_UNICODE_H_
