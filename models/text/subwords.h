// Subwords: the character n-grams of words. They let related words share what is learnt, and give
// a meaning to a word that was never seen. Saved models depend on their keys and rows, so those
// never change; docs/model-format.md spells them out.

#ifndef MODELS_TEXT_SUBWORDS_H_
#define MODELS_TEXT_SUBWORDS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/id_lists.h"
#include "models/text/vocabulary.h"
#include "ps/table/key_set.h"

namespace rowhouse {

// The lengths of the n-grams, in characters. A word's two edges count as characters.
struct SubwordLengths {
  static constexpr uint32_t kMost = 8;

  uint32_t shortest = 0;
  // 0 for no subwords.
  uint32_t longest = 0;

  // Takes "2,5", or "0". Gives nothing for any other form, or for lengths that are not allowed.
  static std::optional<SubwordLengths> Parse(std::string_view text);
  std::string ToString() const;

  bool operator==(const SubwordLengths&) const = default;
};

// Gives each n-gram of a vocabulary a row. N-grams that occur in the very same words would always
// be trained alike, so they share one. Immutable, and so safe to share between threads.
class SubwordIndex {
 public:
  // A word of more characters has no subwords.
  static constexpr size_t kLongestWord = 40;
  // Stands before and after a word. No character has this code.
  static constexpr uint64_t kEdge = 0x110000;
  // What a subword's row counts for in a word's vector, beside the word's own row.
  static constexpr float kWeight = 0.35F;
  // An unknown word is recognised if at least this share of its n-grams are known.
  static constexpr float kTellingShare = 0.4F;

  SubwordIndex(const Vocabulary& words, SubwordLengths lengths);

  SubwordLengths lengths() const { return lengths_; }
  uint32_t rows() const { return rows_; }

  // The distinct rows of a word of the vocabulary.
  Ids RowsOf(uint32_t word) const { return rows_of_word_[word]; }

  // Sets `rows` to the distinct rows of any word. Returns whether it is recognised.
  bool Find(std::string_view word, std::vector<uint32_t>& rows) const;

  // The key of every n-gram, and its row.
  std::span<const uint64_t> keys() const { return keys_.keys(); }
  Ids rows_of_keys() const { return row_of_key_; }

 private:
  SubwordLengths lengths_;
  KeySet keys_;
  std::vector<uint32_t> row_of_key_;
  IdLists rows_of_word_;
  uint32_t rows_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_TEXT_SUBWORDS_H_
