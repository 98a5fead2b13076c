#include "models/text/text_names.h"

namespace rowhouse {

std::span<const uint32_t> WordFinder::Find(std::string_view text) {
  ids_.clear();
  bool knows_a_word = false;
  for (const std::string_view token : tokenizer_.Split(text)) {
    if (const std::optional<uint32_t> id = words_.Find(token)) {
      ids_.push_back(*id);
      knows_a_word |= !token.empty();
    }
  }
  if (!knows_a_word) ids_.clear();
  return ids_;
}

}  // namespace rowhouse
