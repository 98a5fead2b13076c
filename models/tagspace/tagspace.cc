#include "models/tagspace/tagspace.h"

#include <algorithm>
#include <cmath>

#include "models/tagspace/conv_encoder.h"
#include "models/tagspace/id_lists.h"
#include "models/tagspace/ranking_loss.h"
#include "models/tagspace/row_gradients.h"
#include "ps/base/random.h"
#include "ps/table/key_set.h"

namespace rowhouse {
namespace {

class TagSpaceComputation : public Computation {
 public:
  explicit TagSpaceComputation(const TagSpaceConfig& config)
      : config_(config),
        encoder_(config),
        loss_(config),
        vector_gradients_(ConvEncoder::kMostTexts * config.emb_dim) {}

  void Prepare(std::span<const Example> batch) override {
    size_t words = 0;
    for (const Example& example : batch) words += example.words.size();
    words_.Reset(std::min<size_t>(words, config_.words));
    texts_.Clear();
    for (const Example& example : batch) AddText(example);
    loss_.Draw(batch);
  }

  std::span<const Key> Keys(size_t table) const override {
    if (table == TagSpace::kTextEmb) return words_.keys();
    if (table == TagSpace::kTagEmb) return loss_.keys();
    return {};
  }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    const auto dense = [&](size_t table) { return parameters[table].dense.data(); };
    const auto emptied = [&](size_t table) -> Floats& {
      gradients[table].keys.clear();
      gradients[table].values.clear();
      return gradients[table].values;
    };
    const ConvEncoder::Weights weights{parameters[TagSpace::kTextEmb].rows, dense(TagSpace::kConvW),
                                       dense(TagSpace::kConvB), dense(TagSpace::kFcW),
                                       dense(TagSpace::kFcB)};
    const ConvEncoder::Gradients sums{word_gradients_, emptied(TagSpace::kConvW),
                                      emptied(TagSpace::kConvB), emptied(TagSpace::kFcW),
                                      emptied(TagSpace::kFcB)};
    word_gradients_.Reset(words_.keys(), config_.emb_dim, gradients[TagSpace::kTextEmb]);
    loss_.Begin(parameters[TagSpace::kTagEmb].rows, gradients[TagSpace::kTagEmb]);
    Score score;
    for (size_t first = 0; first < texts_.size(); first += ConvEncoder::kMostTexts) {
      RunGroup(first, weights, sums, score);
    }
    return score;
  }

 private:
  // If dropout would leave no word, it leaves them all.
  void AddText(const Example& example) {
    constexpr uint64_t kDropoutStream = 1;
    Random random(Mix(example.seed, kDropoutStream));
    size_t kept = 0;
    if (config_.word_dropout > 0) {
      for (const uint32_t word : example.words) {
        if (random.Unit() < config_.word_dropout) continue;
        texts_.Push(words_.Add(word));
        ++kept;
      }
    }
    if (kept == 0) {
      for (const uint32_t word : example.words) texts_.Push(words_.Add(word));
    }
    texts_.EndList();
  }

  void RunGroup(size_t first, const ConvEncoder::Weights& weights,
                const ConvEncoder::Gradients& sums, Score& score) {
    const size_t count = std::min(ConvEncoder::kMostTexts, texts_.size() - first);
    group_.clear();
    for (size_t i = 0; i < count; ++i) group_.push_back(texts_[first + i]);
    encoder_.Forward(weights, group_);
    active_.clear();
    for (size_t i = 0; i < count; ++i) {
      float* const gradient = &vector_gradients_[i * config_.emb_dim];
      if (loss_.Run(first + i, encoder_.vector(i), score, gradient)) active_.push_back(i);
    }
    encoder_.Backward(active_, vector_gradients_.data(), sums);
  }

  const TagSpaceConfig& config_;
  ConvEncoder encoder_;
  RankingLoss loss_;
  KeySet words_;
  IdLists texts_;  // as slots of words_
  RowGradients word_gradients_;
  // The texts that the encoder holds, those among them that have a gradient, and that gradient.
  std::vector<Ids> group_;
  std::vector<uint32_t> active_;
  Floats vector_gradients_;
};

}  // namespace

TagSpace::TagSpace(const TagSpaceConfig& config, const Optimizer& optimizer, uint64_t seed)
    : config_(config) {
  config.Validate();
  const auto matrix = [&](const char* name, TableKind kind, uint64_t rows, uint32_t width) {
    const auto spread = static_cast<float>(std::sqrt(6.0 / static_cast<double>(rows + width)));
    return TableSpec{name, kind, rows, width, {.spread = spread, .seed = seed}, optimizer};
  };
  const auto bias = [&](const char* name, uint32_t width) {
    return TableSpec{name, TableKind::kDense, 1, width, {}, optimizer};
  };
  tables_ = {matrix("text_emb", TableKind::kSparse, config.words, config.emb_dim),
             matrix("tag_emb", TableKind::kSparse, config.tags, config.emb_dim),
             matrix("conv_w", TableKind::kDense, config.hid_dim, config.win_size * config.emb_dim),
             bias("conv_b", config.hid_dim),
             matrix("fc_w", TableKind::kDense, config.emb_dim, config.hid_dim),
             bias("fc_b", config.emb_dim)};
}

std::unique_ptr<Computation> TagSpace::NewComputation() const {
  return std::make_unique<TagSpaceComputation>(config_);
}

}  // namespace rowhouse
