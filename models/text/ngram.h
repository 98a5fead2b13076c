// The keys of n-grams. Saved models hold them, so they never change.
#ifndef MODELS_TEXT_NGRAM_H_
#define MODELS_TEXT_NGRAM_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "ps/base/hash.h"

namespace rowhouse {

// Calls visit(key) for each run of 2 to `longest` word ids. The key is a polynomial in the ids plus
// one, modulo 2^64, which other runtimes can work out with a multiplication and an addition.
template <typename Visitor>
void ForEachNgram(std::span<const uint32_t> words, size_t longest, const Visitor& visit) {
  for (size_t first = 0; first < words.size(); ++first) {
    uint64_t key = uint64_t{words[first]} + 1;
    for (size_t last = first + 1; last < std::min(first + longest, words.size()); ++last) {
      key = key * kGoldenGamma + words[last] + 1;
      visit(key);
    }
  }
}

}  // namespace rowhouse

#endif  // MODELS_TEXT_NGRAM_H_
