#include "models/export/tag_ranker.h"

#include <algorithm>
#include <cmath>

#include "models/export/ranking_math.h"
#include "models/logit_math.h"
#include "models/tagspace/bag_math.h"
#include "models/tagspace/dense_math.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

TagRanker::TagRanker(const InferenceModel& model)
    : model_(model), calibration_(model.calibration()) {
  const TagSpaceConfig& config = model.config();
  if (config.encoder == Encoder::kBag) {
    bag_.emplace(model);
    return;
  }
  convolution_.emplace(config);
  for (size_t word = 0; word < config.words; ++word) {
    word_rows_.push_back(&model.table(TagSpace::kTextEmb)[word * config.emb_dim]);
  }
}

void TagRanker::Rank(std::span<const Example> texts, const Ranking& ranking,
                     const SavedModel::RankVisitor& visit) {
  Visit(texts, [&](size_t text, std::span<const float> vector, std::span<const float> scores) {
    if (scores.empty()) return visit(text, {});
    const float scale =
        model_.config().has_axes() ? InverseLength(vector.data(), vector.size()) : 1;
    if (ranking.probabilities) {
      probabilities_.assign(scores.begin(), scores.end());
      calibration_.Apply(probabilities_);
    }
    const auto shown = [&](size_t tag) {
      return ranking.probabilities ? probabilities_[tag]
                                   : std::clamp(scores[tag] * scale, -1.0F, 1.0F);
    };
    // Counting is cheaper than sorting tags that are not wanted.
    size_t wanted = scores.size();
    if (ranking.k > 1 && ranking.threshold > -1) {
      for (size_t tag = 0; tag < scores.size(); ++tag)
        wanted -= shown(tag) < ranking.threshold ? 1 : 0;
    }
    FindBest(scores, std::min(ranking.k, wanted));
    for (ScoredTag& best : best_) best.score = shown(best.tag);
    visit(text, best_);
  });
}

void TagRanker::ScoreTags(std::span<const Example> texts, const SavedModel::VectorVisitor& visit) {
  Visit(texts, [&](size_t text, auto /*vector*/, auto scores) { visit(text, scores); });
}

void TagRanker::Embed(std::span<const Example> texts, const SavedModel::VectorVisitor& visit) {
  Visit(texts, [&](size_t text, std::span<float> vector, auto /*scores*/) {
    Multiply(InverseLength(vector.data(), vector.size()), vector);
    visit(text, vector);
  });
}

void TagRanker::Visit(std::span<const Example> texts, const Visitor& visit) {
  const TagSpaceConfig& config = model_.config();
  const TagDirections& directions = model_.tag_directions();
  for (size_t first = 0; first < texts.size(); first += kBatch) {
    ThrowIfInterrupted();
    const std::span group = texts.subspan(first, std::min(kBatch, texts.size() - first));
    encoded_.clear();
    vectors_.clear();
    bag_ ? EncodeAsBags(group) : EncodeByConvolution(group);
    if (!config.has_axes()) directions.Cosines(vectors_, cosines_);
    for (size_t i = 0, row = 0; i < group.size(); row += encoded_[i++] ? 1 : 0) {
      if (!encoded_[i]) {
        visit(first + i, {}, {});
        continue;
      }
      const std::span vector(&vectors_[row * config.emb_dim], config.emb_dim);
      // Weights so large that a length overflows give cosines of 0.
      if (std::isnan(InverseLength(vector.data(), vector.size()))) std::ranges::fill(vector, 0);
      visit(first + i, vector,
            config.has_axes() ? vector
                              : std::span(&cosines_[row * directions.stride()], config.tags));
    }
  }
}

void TagRanker::EncodeByConvolution(std::span<const Example> texts) {
  group_.clear();
  for (const Example& text : texts) {
    encoded_.push_back(!text.words.empty());
    if (encoded_.back()) group_.push_back(text.words);
  }
  const auto table = [this](TagSpace::Table table) { return model_.table(table).data(); };
  const ConvEncoder::Weights weights{word_rows_, table(TagSpace::kConvW), table(TagSpace::kConvB),
                                     table(TagSpace::kFcW), table(TagSpace::kFcB)};
  convolution_->Forward(weights, group_);
  for (size_t i = 0; i < group_.size(); ++i) {
    const float* const vector = convolution_->vector(i);
    vectors_.insert(vectors_.end(), vector, vector + model_.config().emb_dim);
  }
}

void TagRanker::EncodeAsBags(std::span<const Example> texts) {
  const size_t width = model_.config().emb_dim;
  for (const Example& text : texts) {
    const size_t before = vectors_.size();
    vectors_.resize(before + width);
    std::fill_n(&vectors_[before], width, 0.0F);
    encoded_.push_back(bag_->Encode(text, {&vectors_[before], width}));
    if (!encoded_.back()) vectors_.resize(before);
  }
}

void TagRanker::FindBest(std::span<const float> scores, size_t k) {
  best_.clear();
  if (k == 0) return;
  const auto better = [](const ScoredTag& a, const ScoredTag& b) {
    return a.score != b.score ? a.score > b.score : a.tag < b.tag;
  };
  // Only tags that reach the bar are candidates. Each of k stretches of tags has one that does.
  float bar = INFINITY;
  const size_t stretch = scores.size() / k;
  for (size_t i = 0; i < k; ++i) {
    bar = std::min(bar, Largest(scores.subspan(i * stretch, stretch)));
  }
  for (size_t tag = 0; (tag = FindAtLeast(scores, tag, bar)) < scores.size(); ++tag) {
    best_.push_back({static_cast<uint32_t>(tag), scores[tag]});
  }
  std::ranges::nth_element(best_, best_.begin() + static_cast<ptrdiff_t>(k - 1), better);
  best_.resize(k);
  std::ranges::sort(best_, better);
}

}  // namespace rowhouse
