#include "models/text/subwords.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr size_t kMostSubwords = (SubwordIndex::kLongestWord + 2) * SubwordLengths::kMost;

// Calls visit(key) for each n-gram, by its start and then by its length. As with runs of words, the
// key is a polynomial in the codes plus one.
template <typename Visitor>
void ForEachSubword(std::string_view word, SubwordLengths lengths, const Visitor& visit) {
  std::array<uint64_t, SubwordIndex::kLongestWord + 2> codes;
  size_t size = 0;
  codes[size++] = SubwordIndex::kEdge;
  while (!word.empty()) {
    if (size > SubwordIndex::kLongestWord) return;
    const Character next = FirstCharacter(word);
    codes[size++] = next.code;
    word.remove_prefix(next.size);
  }
  codes[size++] = SubwordIndex::kEdge;
  for (size_t first = 0; first < size; ++first) {
    uint64_t key = 0;
    for (size_t length = 1; length <= std::min<size_t>(lengths.longest, size - first); ++length) {
      key = key * kGoldenGamma + codes[first + length - 1] + 1;
      const bool is_only_an_edge = key == SubwordIndex::kEdge + 1;
      if (length >= lengths.shortest && !is_only_an_edge) visit(key);
    }
  }
}

}  // namespace

std::optional<SubwordLengths> SubwordLengths::Parse(std::string_view text) {
  SubwordLengths lengths;
  if (text == "0") return lengths;
  const char* const comma = std::from_chars(text.begin(), text.end(), lengths.shortest).ptr;
  if (comma == text.end() || *comma != ',' ||
      std::from_chars(comma + 1, text.end(), lengths.longest).ptr != text.end() ||
      lengths.shortest < 1 || lengths.shortest > lengths.longest || lengths.longest > kMost) {
    return std::nullopt;
  }
  return lengths;
}

std::string SubwordLengths::ToString() const {
  return longest == 0 ? "0" : std::to_string(shortest) + ',' + std::to_string(longest);
}

SubwordIndex::SubwordIndex(const Vocabulary& words, SubwordLengths lengths) : lengths_(lengths) {
  // For an n-gram: the last word that had it, counted from 1, and a hash of the set of all that do.
  struct Users {
    uint32_t last = 0;
    uint64_t hash = 0;
  };
  std::vector<Users> users;
  IdLists ngrams_of_word;
  keys_.Reset(size_t{4} * words.size());
  for (uint32_t word = 0; word < words.size(); ++word) {
    ThrowIfInterrupted();
    keys_.Reserve(kMostSubwords);
    ForEachSubword(words.Name(word), lengths, [&](uint64_t key) {
      const uint32_t ngram = keys_.Add(key);
      if (ngram == users.size()) users.emplace_back();
      if (std::exchange(users[ngram].last, word + 1) == word + 1) return;
      users[ngram].hash += Mix(word + 1);
      ngrams_of_word.Push(ngram);
    });
    ngrams_of_word.EndList();
  }

  KeySet sets_of_users;
  sets_of_users.Reset(users.size());
  // Only the first n-gram of a row lists it, so that a word has it once.
  std::vector<bool> is_first;
  for (const Users& of_ngram : users) {
    row_of_key_.push_back(sets_of_users.Add(of_ngram.hash));
    is_first.push_back(std::exchange(rows_, sets_of_users.size()) == row_of_key_.back());
  }
  for (uint32_t word = 0; word < words.size(); ++word) {
    for (const uint32_t ngram : ngrams_of_word[word]) {
      if (is_first[ngram]) rows_of_word_.Push(row_of_key_[ngram]);
    }
    rows_of_word_.EndList();
  }
}

bool SubwordIndex::Find(std::string_view word, std::vector<uint32_t>& rows) const {
  rows.clear();
  float all = 0;
  ForEachSubword(word, lengths_, [&](uint64_t key) {
    ++all;
    if (const std::optional<uint32_t> ngram = keys_.Find(key)) rows.push_back(row_of_key_[*ngram]);
  });
  const bool recognised = !rows.empty() && static_cast<float>(rows.size()) >= kTellingShare * all;
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return recognised;
}

}  // namespace rowhouse
