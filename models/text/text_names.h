// What ties a model's ids to text.
#ifndef MODELS_TEXT_TEXT_NAMES_H_
#define MODELS_TEXT_TEXT_NAMES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/model.h"
#include "models/text/tokenizer.h"
#include "models/text/vocabulary.h"

namespace rowhouse {

struct TextNames {
  TokenizerKind tokenizer = TokenizerKind::kUnicode;
  Vocabulary words{};
  Vocabulary tags{};

  bool operator==(const TextNames&) const = default;
};

// Calls visit(word) for each of a WordFinder's unknown words.
template <typename Visitor>
void ForEachUnknownWord(std::string_view words, const Visitor& visit) {
  for (size_t end = 0; (end = words.find(' ')) < words.size(); words.remove_prefix(end + 1))
    visit(words.substr(0, end));
}

// Turns new text into a model's word ids. For one thread at a time; `names` must outlive it.
class WordFinder {
 public:
  explicit WordFinder(const TextNames& names) : words_(names.words), tokenizer_(names.tokenizer) {}

  // The text's words and unknown words, valid until the next call. There are no words if only the
  // benchmark's empty token is known, as that is no ground for a guess.
  Example Find(std::string_view text);

 private:
  const Vocabulary& words_;
  Tokenizer tokenizer_;
  std::vector<uint32_t> ids_;
  std::string unknown_words_;
};

}  // namespace rowhouse

#endif  // MODELS_TEXT_TEXT_NAMES_H_
