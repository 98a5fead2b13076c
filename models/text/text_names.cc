#include "models/text/text_names.h"

namespace rowhouse {

Example WordFinder::Find(std::string_view text) {
  const std::span<const std::string_view> tokens = tokenizer_.Split(text);
  words_.FindAll(tokens, ids_);
  unknown_words_.clear();
  bool knows_a_word = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].empty()) continue;
    if (ids_[i] == Vocabulary::kFree) unknown_words_.append(tokens[i]) += ' ';
    knows_a_word |= ids_[i] != Vocabulary::kFree;
  }
  std::erase(ids_, Vocabulary::kFree);
  if (!knows_a_word) ids_.clear();
  return {.words = ids_, .unknown_words = unknown_words_};
}

}  // namespace rowhouse
