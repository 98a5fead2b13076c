#include "models/export/bag_encoder.h"

#include <cmath>

#include "models/export/ranking_math.h"
#include "models/tagspace/bag_math.h"
#include "models/text/ngram.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

bool BagEncoder::Encode(const Example& text, std::span<float> sum) {
  const TagSpaceConfig& config = model_.config();
  if (!config.is_weighted()) {
    AddPlainly(text.words, sum);
    return !text.words.empty();
  }
  AddKnown(text.words, sum);
  float squares = features_.squares();
  const bool recognised = config.subword_rows > 0 && AddUnknown(text.unknown_words, sum, squares);
  if (text.words.empty() && !recognised) return false;
  Multiply(1 / std::sqrt(squares), sum);
  if (config.has_axes()) Accumulate(1, model_.table(TagSpace::kTagEmb), sum.data());
  return true;
}

// A sum has the cosines of the mean.
void BagEncoder::AddPlainly(Ids words, std::span<float> sum) {
  weights_.assign(words.size(), 1);
  AddMatrixRows(model_.table(TagSpace::kTextEmb).data(), words, weights_.data(), sum);
  keys_.clear();
  ForEachNgram(words, model_.config().ngrams, [&](Key key) { keys_.push_back(key); });
  weights_.assign(keys_.size(), 1);
  AddNgrams(sum);
}

void BagEncoder::AddKnown(Ids words, std::span<float> sum) {
  features_.Take(words);
  // The words' rows arrive while the n-grams are looked up.
  const float* const table = model_.table(TagSpace::kTextEmb).data();
  word_rows_.clear();
  word_weights_.clear();
  for (const auto [word, weight] : features_.words()) {
    __builtin_prefetch(table + word * sum.size());
    word_rows_.push_back(word);
    word_weights_.push_back(weight);
  }
  keys_.clear();
  weights_.clear();
  for (const auto [key, weight] : features_.ngrams()) {
    keys_.push_back(key);
    weights_.push_back(weight);
  }
  AddNgrams(sum);
  AddMatrixRows(table, word_rows_, word_weights_.data(), sum);
}

bool BagEncoder::AddUnknown(std::string_view words, std::span<float> sum, float& squares) {
  bool recognised = false;
  ForEachUnknownWord(words, [&](std::string_view word) {
    if (subwords_ == nullptr) subwords_ = &model_.subwords();
    recognised |= subwords_->Find(word, rows_);
    const float idf = IdfOf(model_.config(), model_.config().words);
    squares += idf * idf;
    weights_.assign(rows_.size(), idf * SubwordIndex::kWeight);
    AddMatrixRows(model_.table(TagSpace::kSubwordEmb).data(), rows_, weights_.data(), sum);
  });
  return recognised;
}

void BagEncoder::AddNgrams(std::span<float> sum) {
  model_.ngram_index().Find(keys_, rows_, weights_.data());
  AddMatrixRows(model_.ngram_table().data(), rows_, weights_.data(), sum);
}

}  // namespace rowhouse
