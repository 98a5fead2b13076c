#ifndef MODELS_TAGSPACE_TEXTS_H_
#define MODELS_TAGSPACE_TEXTS_H_

#include <algorithm>
#include <span>

#include "models/model.h"
#include "models/tagspace/config.h"
#include "models/text/id_lists.h"
#include "models/text/ngram.h"
#include "ps/base/random.h"
#include "ps/table/key_set.h"

namespace rowhouse {

// What is left of a batch's texts after dropout: the distinct keys, and each text as their slots.
struct Texts {
  // If dropout would leave a text no word, it leaves them all.
  void TakeWords(std::span<const Example> batch, const TagSpaceConfig& config) {
    constexpr uint64_t kWordStream = 1;
    Reset(std::min<size_t>(CountWords(batch), config.words));
    for (const Example& example : batch) {
      Random random(Mix(example.seed, kWordStream));
      const bool any = config.word_dropout > 0 && Keep(example.words, config.word_dropout, random);
      if (!any)
        for (const uint32_t word : example.words) slots.Push(keys.Add(word));
      slots.EndList();
    }
  }

  // N-grams are of the whole text, and are dropped as often as words are.
  void TakeNgrams(std::span<const Example> batch, const TagSpaceConfig& config) {
    constexpr uint64_t kNgramStream = 3;
    Reset((CountWords(batch) + batch.size()) * (config.ngrams - 1));
    for (const Example& example : batch) {
      Random random(Mix(example.seed, kNgramStream));
      ngrams_.clear();
      ForEachNgram(example.words, config.ngrams, [this](Key key) { ngrams_.push_back(key); });
      Keep(ngrams_, config.word_dropout, random);
      slots.EndList();
    }
  }

  KeySet keys;
  IdLists slots;

 private:
  static size_t CountWords(std::span<const Example> batch) {
    size_t words = 0;
    for (const Example& example : batch) words += example.words.size();
    return words;
  }

  void Reset(size_t most_keys) {
    keys.Reset(most_keys);
    slots.Clear();
  }

  // Returns whether any was kept. Choosing them has no branch, which would be mispredicted.
  template <typename Items>
  bool Keep(const Items& items, float dropout, Random& random) {
    kept_.resize(items.size());
    size_t count = 0;
    for (const Key item : items) {
      kept_[count] = item;
      count += random.Unit() >= dropout ? 1 : 0;
    }
    for (const Key key : std::span(kept_).first(count)) slots.Push(keys.Add(key));
    return count > 0;
  }

  std::vector<Key> ngrams_;
  std::vector<Key> kept_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_TEXTS_H_
