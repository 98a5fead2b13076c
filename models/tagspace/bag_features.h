// The weights of a text's words and n-grams in a weighted bag, alike in training and in tagging.
//
// A word that comes tf times weighs (1 + ln tf) x its idf, and an n-gram the mean idf of its words.
// Together they are scaled to length 1, so a text's length does not decide the size of its scores.

#ifndef MODELS_TAGSPACE_BAG_FEATURES_H_
#define MODELS_TAGSPACE_BAG_FEATURES_H_

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "models/tagspace/config.h"
#include "models/text/id_lists.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Ids go by falling count, so by Zipf's law the logarithm of an id is its word's idf. Counting the
// rows scores no better, and this needs nothing but the vocabulary: trainers with different rows
// agree on it, and it tells nothing of private ones. The square root serves short texts better.
inline float IdfOf(const TagSpaceConfig& config, uint32_t word) {
  return config.idf ? static_cast<float>(std::sqrt(std::log(word + 2.0))) : 1;
}

// For one thread at a time. The config must outlive it.
class BagFeatures {
 public:
  struct Feature {
    Key key;
    // Before the scaling.
    float weight;
  };

  explicit BagFeatures(const TagSpaceConfig& config) : config_(config), known_(config.words) {}

  void Take(Ids text);

  // Of the text last taken. The words are distinct.
  std::span<const Feature> words() const { return words_; }
  std::span<const Feature> ngrams() const { return ngrams_; }
  // The sum of the squares of their weights.
  float squares() const { return squares_; }

 private:
  struct Word {
    // 0 until it is first needed.
    float idf = 0;
    // In the text in hand.
    uint32_t count = 0;
  };

  const TagSpaceConfig& config_;
  std::vector<Word> known_;
  // Of each place in the text, and 1 for its edges.
  std::vector<float> idfs_;
  std::vector<Feature> words_;
  std::vector<Feature> ngrams_;
  float squares_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_BAG_FEATURES_H_
