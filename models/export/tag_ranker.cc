#include "models/export/tag_ranker.h"

#include <algorithm>
#include <cmath>

#include "models/tagspace/dense_math.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

TagRanker::TagRanker(const InferenceModel& model)
    : model_(model),
      encoder_(model.config()),
      word_rows_(model.config().words),
      tag_directions_(model.table(TagSpace::kTagEmb).size()),
      cosines_(model.config().tags),
      scored_(model.config().tags) {
  const size_t emb_dim = model.config().emb_dim;
  for (size_t word = 0; word < word_rows_.size(); ++word) {
    word_rows_[word] = &model.table(TagSpace::kTextEmb)[word * emb_dim];
  }
  const size_t tags = model.config().tags;
  for (size_t tag = 0; tag < tags; ++tag) {
    const float* const row = &model.table(TagSpace::kTagEmb)[tag * emb_dim];
    const float scale = InverseLength(row, emb_dim);
    for (size_t i = 0; i < emb_dim; ++i) tag_directions_[i * tags + tag] = scale * row[i];
  }
}

void TagRanker::Rank(const IdLists& texts, size_t k, const Visitor& visit) {
  const auto table = [this](TagSpace::Table table) { return model_.table(table).data(); };
  const ConvEncoder::Weights weights{word_rows_, table(TagSpace::kConvW), table(TagSpace::kConvB),
                                     table(TagSpace::kFcW), table(TagSpace::kFcB)};
  for (size_t first = 0; first < texts.size(); first += kBatch) {
    ThrowIfInterrupted();
    const size_t end = std::min(first + kBatch, texts.size());
    group_.clear();
    for (size_t text = first; text < end; ++text) {
      if (!texts[text].empty()) group_.push_back(texts[text]);
    }
    encoder_.Forward(weights, group_);
    size_t encoded = 0;
    for (size_t text = first; text < end; ++text) {
      visit(text, texts[text].empty() ? std::span<const ScoredTag>()
                                      : Best(encoder_.vector(encoded++), k));
    }
  }
}

std::span<const ScoredTag> TagRanker::Best(const float* vector, size_t k) {
  const size_t emb_dim = model_.config().emb_dim;
  CombineRows(tag_directions_.data(), emb_dim, cosines_.size(), vector, cosines_.data());
  const float scale = InverseLength(vector, emb_dim);
  for (uint32_t tag = 0; tag < scored_.size(); ++tag) {
    // Rounding may pass 1, and weights so large that a length overflows give NaN.
    const float cosine = scale * cosines_[tag];
    scored_[tag] = {tag, std::isnan(cosine) ? 0 : std::clamp(cosine, -1.0F, 1.0F)};
  }
  const auto best = std::span(scored_).first(std::min(k, scored_.size()));
  std::partial_sort(scored_.begin(), scored_.begin() + std::ssize(best), scored_.end(),
                    [](const ScoredTag& a, const ScoredTag& b) {
                      return a.cosine != b.cosine ? a.cosine > b.cosine : a.tag < b.tag;
                    });
  return best;
}

}  // namespace rowhouse
