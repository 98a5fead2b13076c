// What ties a model's ids to text.
#ifndef MODELS_TEXT_TEXT_NAMES_H_
#define MODELS_TEXT_TEXT_NAMES_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "models/text/tokenizer.h"
#include "models/text/vocabulary.h"

namespace rowhouse {

struct TextNames {
  TokenizerKind tokenizer = TokenizerKind::kUnicode;
  Vocabulary words{};
  Vocabulary tags{};

  bool operator==(const TextNames&) const = default;
};

// Turns new text into a model's word ids. For one thread at a time; `names` must outlive it.
class WordFinder {
 public:
  explicit WordFinder(const TextNames& names) : words_(names.words), tokenizer_(names.tokenizer) {}

  // The ids of the text's known words, valid until the next call. There are none if only the
  // benchmark's empty token is known, as that is no ground for a guess.
  std::span<const uint32_t> Find(std::string_view text);

 private:
  const Vocabulary& words_;
  Tokenizer tokenizer_;
  std::vector<uint32_t> ids_;
};

}  // namespace rowhouse

#endif  // MODELS_TEXT_TEXT_NAMES_H_
