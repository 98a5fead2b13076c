// A whole model on the public headers: softmax regression on a bag of words. A tag's logit is its
// bias, plus its weight for each word of the text. For brevity it learns only a row's first tag,
// and lets all words weigh alike. docs/architecture.md walks through it.
#ifndef EXAMPLES_LINEAR_TAGGER_MODEL_H_
#define EXAMPLES_LINEAR_TAGGER_MODEL_H_

#include <algorithm>
#include <cmath>

#include "models/model.h"

namespace rowhouse {

class LinearTagger final : public Model {
 public:
  enum Table : uint8_t { kWeights, kBias };

  LinearTagger(uint32_t words, uint32_t tags, const Optimizer& optimizer)
      : tables_{{.name = "weights", .rows = words, .width = tags, .optimizer = optimizer},
                {.name = "bias",
                 .kind = TableKind::kDense,
                 .rows = 1,
                 .width = tags,
                 .optimizer = optimizer}} {}

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Softmax>();
  }

 private:
  class Softmax final : public Computation {
   public:
    void Prepare(std::span<const Example> batch) override {
      batch_ = batch;
      keys_.clear();
      for (const Example& row : batch)
        keys_.insert(keys_.end(), row.words.begin(), row.words.end());
      std::ranges::sort(keys_);
      keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
    }

    std::span<const Key> Keys(size_t /*table*/) const override { return keys_; }

    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      const size_t tags = parameters[kBias].dense.size();
      gradients[kWeights].keys = keys_;
      gradients[kWeights].values.assign(keys_.size() * tags, 0);
      gradients[kBias].values.assign(tags, 0);
      Score score{.examples = batch_.size()};
      for (const Example& row : batch_) {
        Forward(parameters, row);
        const uint32_t tag = row.tags[0];
        score.loss -= std::log(shares_[tag]);
        score.correct += std::ranges::max_element(shares_) == shares_.begin() + tag;
        shares_[tag] -= 1;
        for (size_t t = 0; t < tags; ++t) {
          const auto slope = static_cast<float>(shares_[t] / static_cast<double>(batch_.size()));
          gradients[kBias].values[t] += slope;
          for (const Key word : row.words)
            gradients[kWeights].values[PlaceOf(word) * tags + t] += slope;
        }
      }
      return score;
    }

   private:
    // Rows come, and their gradients go, in the order of the keys.
    size_t PlaceOf(Key word) const { return std::ranges::lower_bound(keys_, word) - keys_.begin(); }

    // Sets `shares_` to the probability of each tag.
    void Forward(std::span<const TableView> parameters, const Example& row) {
      shares_.assign(parameters[kBias].dense.begin(), parameters[kBias].dense.end());
      for (const Key word : row.words) {
        const float* weights = parameters[kWeights].rows[PlaceOf(word)];
        for (size_t t = 0; t < shares_.size(); ++t) shares_[t] += weights[t];
      }
      const double highest = std::ranges::max(shares_);
      double sum = 0;
      for (double& share : shares_) sum += share = std::exp(share - highest);
      for (double& share : shares_) share /= sum;
    }

    std::span<const Example> batch_;
    std::vector<Key> keys_;
    std::vector<double> shares_;
  };

  std::vector<TableSpec> tables_;
};

}  // namespace rowhouse

#endif  // EXAMPLES_LINEAR_TAGGER_MODEL_H_
