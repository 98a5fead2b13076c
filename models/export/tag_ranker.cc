#include "models/export/tag_ranker.h"

#include <algorithm>

#include "models/export/ranking_math.h"
#include "models/text/ngram.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

TagRanker::TagRanker(const InferenceModel& model) : model_(model) {
  const TagSpaceConfig& config = model.config();
  if (config.encoder != Encoder::kConv) return;
  convolution_.emplace(config);
  for (size_t word = 0; word < config.words; ++word) {
    word_rows_.push_back(&model.table(TagSpace::kTextEmb)[word * config.emb_dim]);
  }
}

void TagRanker::Rank(const IdLists& texts, size_t k, const Visitor& visit) {
  Score(texts, [&](size_t text, std::span<const float> cosines) { visit(text, Best(cosines, k)); });
}

void TagRanker::Score(const IdLists& texts, const CosineVisitor& visit) {
  const TagDirections& directions = model_.tag_directions();
  for (size_t first = 0; first < texts.size(); first += kBatch) {
    ThrowIfInterrupted();
    const size_t end = std::min(first + kBatch, texts.size());
    group_.clear();
    for (size_t text = first; text < end; ++text) {
      if (!texts[text].empty()) group_.push_back(texts[text]);
    }
    vectors_.assign(group_.size() * model_.config().emb_dim, 0);
    convolution_ ? EncodeByConvolution() : EncodeAsBags();
    directions.Cosines(vectors_, cosines_);
    const float* cosines = cosines_.data();
    for (size_t text = first; text < end; ++text) {
      const bool encoded = !texts[text].empty();
      visit(text, {cosines, encoded ? model_.config().tags : 0});
      if (encoded) cosines += directions.stride();
    }
  }
}

void TagRanker::EncodeByConvolution() {
  const auto table = [this](TagSpace::Table table) { return model_.table(table).data(); };
  const ConvEncoder::Weights weights{word_rows_, table(TagSpace::kConvW), table(TagSpace::kConvB),
                                     table(TagSpace::kFcW), table(TagSpace::kFcB)};
  convolution_->Forward(weights, group_);
  const size_t emb_dim = model_.config().emb_dim;
  for (size_t i = 0; i < group_.size(); ++i) {
    std::copy_n(convolution_->vector(i), emb_dim, &vectors_[i * emb_dim]);
  }
}

// A sum has the cosines of the mean.
void TagRanker::EncodeAsBags() {
  const size_t emb_dim = model_.config().emb_dim;
  for (size_t i = 0; i < group_.size(); ++i) {
    float* const sum = &vectors_[i * emb_dim];
    AddMatrixRows(model_.table(TagSpace::kTextEmb).data(), emb_dim, group_[i], sum);
    if (model_.ngram_keys().empty()) continue;
    ngrams_.clear();
    ForEachNgram(group_[i], model_.config().ngrams, [&](Key key) { ngrams_.push_back(key); });
    model_.ngram_index().Find(ngrams_, ngram_rows_);
    AddMatrixRows(model_.table(TagSpace::kNgramEmb).data(), emb_dim, ngram_rows_, sum);
  }
}

std::span<const ScoredTag> TagRanker::Best(std::span<const float> cosines, size_t k) {
  best_.clear();
  k = std::min(k, cosines.size());
  if (k == 0) return best_;
  const auto better = [](const ScoredTag& a, const ScoredTag& b) {
    return a.score != b.score ? a.score > b.score : a.tag < b.tag;
  };
  // Only tags that reach the bar are candidates. Each of k stretches of tags has one that does.
  float bar = 1;
  const size_t stretch = cosines.size() / k;
  for (size_t i = 0; i < k; ++i) {
    bar = std::min(bar, Largest(cosines.subspan(i * stretch, stretch)));
  }
  for (size_t tag = 0; (tag = FindAtLeast(cosines, tag, bar)) < cosines.size(); ++tag) {
    best_.push_back({static_cast<uint32_t>(tag), cosines[tag]});
  }
  std::ranges::nth_element(best_, best_.begin() + static_cast<ptrdiff_t>(k - 1), better);
  best_.resize(k);
  std::ranges::sort(best_, better);
  return best_;
}

}  // namespace rowhouse
