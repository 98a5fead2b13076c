#include "models/tagspace/bag_features.h"

#include <array>
#include <utility>

#include "models/text/ngram.h"

namespace rowhouse {
namespace {

float Damped(uint32_t count) { return static_cast<float>(1 + std::log(count)); }

const std::array<float, 16> kDampedCounts = [] {
  std::array<float, 16> damped{};
  for (uint32_t count = 1; count < damped.size(); ++count) damped[count] = Damped(count);
  return damped;
}();

}  // namespace

void BagFeatures::Take(Ids text) {
  for (const uint32_t word : text) __builtin_prefetch(&known_[word]);
  words_.resize(text.size());
  idfs_.assign(text.size() + 2, 1);
  size_t distinct = 0;
  for (size_t place = 0; place < text.size(); ++place) {
    Word& word = known_[text[place]];
    if (word.idf == 0) word.idf = IdfOf(config_, text[place]);
    idfs_[place + 1] = word.idf;
    // A branch on whether the word is a repeat would be mispredicted.
    words_[distinct] = {text[place], word.idf};
    distinct += word.count++ == 0 ? 1 : 0;
  }
  words_.resize(distinct);
  float squares = 0;
  for (Feature& word : words_) {
    const uint32_t count = std::exchange(known_[word.key].count, 0);
    word.weight *= count < kDampedCounts.size() ? kDampedCounts[count] : Damped(count);
    squares += word.weight * word.weight;
  }

  ngrams_.resize((text.size() + 1) * (config_.ngrams - 1));
  size_t ngrams = 0;
  ForEachNgramAt(text, config_.ngrams, [&](Key key, size_t first, size_t length) {
    float weight = idfs_[first] + idfs_[first + 1];
    for (size_t i = 2; i < length; ++i) weight += idfs_[first + i];
    weight *= length == 2 ? 0.5F : 1 / static_cast<float>(length);
    ngrams_[ngrams++] = {key, weight};
    squares += weight * weight;
  });
  ngrams_.resize(ngrams);
  squares_ = squares;
}

}  // namespace rowhouse
