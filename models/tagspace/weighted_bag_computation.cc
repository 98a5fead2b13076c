#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "models/tagspace/bag_features.h"
#include "models/tagspace/bag_math.h"
#include "models/tagspace/computations.h"
#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/random.h"
#include "ps/table/key_set.h"

namespace rowhouse {
namespace {

// As a KeySet, but for ids below a bound, which need no hashing.
class IdSet {
 public:
  explicit IdSet(uint32_t bound) : slot_of_(bound, kNone), keys_(size_t{bound} + 1) {}

  void Clear() {
    for (const Key id : keys()) slot_of_[id] = kNone;
    size_ = 0;
  }

  // A branch on whether the id is new would be mispredicted.
  uint32_t Add(Key id) {
    const uint32_t slot = slot_of_[id] = std::min(slot_of_[id], size_);
    keys_[size_] = id;
    size_ += slot == size_ ? 1 : 0;
    return slot;
  }

  uint32_t SlotOf(Key id) const { return slot_of_[id]; }
  std::span<const Key> keys() const { return {keys_.data(), size_}; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  std::vector<uint32_t> slot_of_;
  // Its pages take memory only once they are written.
  std::vector<Key, CacheLineAllocator<Key>> keys_;
  uint32_t size_ = 0;
};

// What dropout has left of the words, or of the n-grams, of a batch's texts.
struct Terms {
  void Clear() {
    slots.Clear();
    weights.clear();
  }
  const float* WeightsOf(size_t text) const {
    return weights.data() + (slots[text].data() - slots[0].data());
  }

  IdLists slots;
  // One for each slot, text after text.
  std::vector<float> weights;
  RowGradients gradients;
};

// A text's vector is the weighted sum of its words' vectors and its n-grams' rows. A word's vector
// is its own row plus those of its subwords, and is worked out once for a batch.
class WeightedBagComputation : public Computation {
 public:
  WeightedBagComputation(const TagSpaceConfig& config, const SubwordIndex* subwords,
                         std::unique_ptr<TagLoss> loss)
      : config_(config),
        ngram_table_(TagSpace::NgramTableOf(config)),
        subwords_(subwords),
        loss_(std::move(loss)),
        features_(config),
        word_set_(config.words),
        subword_set_(config.subword_rows),
        vector_(config.emb_dim),
        gradient_(config.emb_dim) {}

  void Prepare(std::span<const Example> batch) override {
    size_t places = 0;
    for (const Example& example : batch) places += example.words.size() + 1;
    ngram_set_.Reset(places * (config_.ngrams - 1));
    word_set_.Clear();
    words_.Clear();
    ngrams_.Clear();
    for (const Example& example : batch) {
      constexpr uint64_t kDropoutStream = 4;
      Random random(Mix(example.seed, kDropoutStream));
      features_.Take(example.words);
      // If dropout would leave a text no word, it leaves them all.
      if (!Keep(features_.words(), config_.word_dropout, random, word_set_, words_))
        Keep(features_.words(), 0, random, word_set_, words_);
      Keep(features_.ngrams(), config_.word_dropout, random, ngram_set_, ngrams_);
      words_.slots.EndList();
      ngrams_.slots.EndList();
    }
    if (subwords_ != nullptr) ListSubwords();
    loss_->Draw(batch);
  }

  std::span<const Key> Keys(size_t table) const override {
    if (table == TagSpace::kTextEmb) return word_set_.keys();
    if (table == TagSpace::kTagEmb) return loss_->keys();
    return table == ngram_table_ ? ngram_set_.keys() : subword_set_.keys();
  }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    const bool has_ngrams = config_.has_ngrams();
    words_.gradients.Reset(word_set_.keys(), config_.emb_dim, gradients[TagSpace::kTextEmb]);
    if (has_ngrams)
      ngrams_.gradients.Reset(ngram_set_.keys(), config_.emb_dim, gradients[ngram_table_]);
    loss_->Begin(parameters[TagSpace::kTagEmb].rows, gradients[TagSpace::kTagEmb]);
    const std::span<const float* const> word_vectors =
        subwords_ != nullptr ? Fold(parameters) : parameters[TagSpace::kTextEmb].rows;

    Score score;
    for (size_t text = 0; text < words_.slots.size(); ++text) {
      const auto forward = [&](const Terms& terms, std::span<const float* const> rows) {
        AddWeightedRows(rows, terms.slots[text], terms.WeightsOf(text), vector_);
      };
      const auto backward = [&](Terms& terms, Gradient& sums) {
        const Ids places = terms.gradients.Places(terms.slots[text]);
        AddWeightedToRows(gradient_, places, terms.WeightsOf(text), sums.values.data());
      };
      std::fill(vector_.begin(), vector_.end(), 0.0F);
      forward(words_, word_vectors);
      if (has_ngrams) forward(ngrams_, parameters[ngram_table_].rows);
      if (!loss_->Run(text, vector_.data(), score, gradient_.data())) continue;
      backward(words_, gradients[TagSpace::kTextEmb]);
      if (has_ngrams) backward(ngrams_, gradients[ngram_table_]);
    }
    if (subwords_ != nullptr)
      Unfold(gradients[TagSpace::kTextEmb], gradients[TagSpace::kSubwordEmb]);
    return score;
  }

 private:
  // Returns whether any was kept. Those weigh more, to make up for the others.
  template <typename Set>
  bool Keep(std::span<const BagFeatures::Feature> features, float dropout, Random& random, Set& set,
            Terms& terms) {
    kept_.resize(features.size());
    size_t count = 0;
    for (const BagFeatures::Feature& feature : features) {
      kept_[count] = feature;
      count += random.Unit() >= dropout ? 1 : 0;
    }
    const float scale = 1 / ((1 - dropout) * std::sqrt(features_.squares()));
    for (const auto [key, weight] : std::span(kept_).first(count)) {
      terms.slots.Push(set.Add(key));
      terms.weights.push_back(scale * weight);
    }
    return count > 0;
  }

  void ListSubwords() {
    subword_set_.Clear();
    subwords_of_.Clear();
    // First find all lists, so that their cache misses overlap.
    lists_.clear();
    for (const Key word : word_set_.keys())
      __builtin_prefetch(lists_.emplace_back(subwords_->RowsOf(word)).data());
    for (const Ids rows : lists_) {
      for (const uint32_t row : rows) subwords_of_.Push(subword_set_.Add(row));
      subwords_of_.EndList();
      if (rows.size() > subword_weights_.size())
        subword_weights_.resize(rows.size(), SubwordIndex::kWeight);
    }
  }

  // The vector of each word of the batch.
  std::span<const float* const> Fold(std::span<const TableView> parameters) {
    const size_t width = config_.emb_dim;
    folded_.resize(subwords_of_.size() * width);
    folded_rows_.clear();
    for (size_t slot = 0; slot < subwords_of_.size(); ++slot) {
      const std::span vector(&folded_[slot * width], width);
      std::copy_n(parameters[TagSpace::kTextEmb].rows[slot], width, vector.data());
      AddWeightedRows(parameters[TagSpace::kSubwordEmb].rows, subwords_of_[slot],
                      subword_weights_.data(), vector);
      folded_rows_.push_back(vector.data());
    }
    return folded_rows_;
  }

  // Passes each word's gradient on to its subwords.
  void Unfold(const Gradient& words, Gradient& subwords) {
    const size_t width = config_.emb_dim;
    subword_gradients_.Reset(subword_set_.keys(), width, subwords);
    for (size_t row = 0; row < words.keys.size(); ++row) {
      const Ids places = subword_gradients_.Places(subwords_of_[word_set_.SlotOf(words.keys[row])]);
      AddWeightedToRows({&words.values[row * width], width}, places, subword_weights_.data(),
                        subwords.values.data());
    }
  }

  const TagSpaceConfig& config_;
  const size_t ngram_table_;
  const SubwordIndex* subwords_;
  std::unique_ptr<TagLoss> loss_;
  BagFeatures features_;
  std::vector<BagFeatures::Feature> kept_;

  IdSet word_set_;
  KeySet ngram_set_;
  IdSet subword_set_;
  Terms words_;
  Terms ngrams_;
  // By the slot of a word, those of its subwords.
  IdLists subwords_of_;
  std::vector<Ids> lists_;
  std::vector<float> subword_weights_;
  RowGradients subword_gradients_;

  Floats folded_;
  std::vector<const float*> folded_rows_;
  Floats vector_;
  Floats gradient_;
};

}  // namespace

std::unique_ptr<Computation> NewWeightedBagComputation(const TagSpaceConfig& config,
                                                       const SubwordIndex* subwords,
                                                       std::unique_ptr<TagLoss> loss) {
  return std::make_unique<WeightedBagComputation>(config, subwords, std::move(loss));
}

}  // namespace rowhouse
