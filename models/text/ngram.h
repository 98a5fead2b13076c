// The keys of n-grams. Saved models hold them, so they never change.
#ifndef MODELS_TEXT_NGRAM_H_
#define MODELS_TEXT_NGRAM_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "ps/base/hash.h"

namespace rowhouse {

// A text counts as having this id before its first word and after its last, since how a text starts
// and ends says much about it. No word has it.
inline constexpr uint64_t kEdgeId = uint64_t{1} << 32;

// Calls visit(key, first, length) for each run of 2 to `longest` ids; the first edge is place 0.
// The key is a polynomial in the ids plus one, modulo 2^64, which other runtimes can work out by
// multiplying and adding.
template <typename Visitor>
void ForEachNgramAt(std::span<const uint32_t> words, size_t longest, const Visitor& visit) {
  if (words.empty()) return;
  const size_t size = words.size() + 2;
  const auto id = [&](size_t i) { return i == 0 || i + 1 == size ? kEdgeId : words[i - 1]; };
  for (size_t first = 0; first < size; ++first) {
    uint64_t key = id(first) + 1;
    for (size_t last = first + 1; last < std::min(first + longest, size); ++last) {
      key = key * kGoldenGamma + id(last) + 1;
      visit(key, first, last - first + 1);
    }
  }
}

// The same with visit(key).
template <typename Visitor>
void ForEachNgram(std::span<const uint32_t> words, size_t longest, const Visitor& visit) {
  ForEachNgramAt(words, longest,
                 [&](uint64_t key, size_t /*first*/, size_t /*length*/) { visit(key); });
}

}  // namespace rowhouse

#endif  // MODELS_TEXT_NGRAM_H_
