#include "models/tagspace/ranking_loss.h"

#include <algorithm>
#include <cmath>

#include "models/tagspace/dense_math.h"

namespace rowhouse {
namespace {

// A tag, and its cosine with a text.
struct Match {
  uint32_t slot;
  float cosine;
};

}  // namespace

void RankingLoss::Draw(std::span<const Example> batch) {
  Weigh(batch);
  const size_t most = std::min<size_t>(config_.tags, batch.size() * (size_t{config_.neg_size} + 1));
  tags_.Reset(most);
  last_negative_of_.assign(most, UINT32_MAX);
  drawn_.Clear();
  for (size_t example = 0; example < batch.size(); ++example) {
    const Ids own_tags = batch[example].tags;
    Random random(batch[example].seed);
    drawn_.Push(tags_.Add(own_tags[random.Below(own_tags.size())]));
    DrawNegatives(example, own_tags, random);
    drawn_.EndList();
  }
}

// Only the hardest negative counts, so a repeat is left out, and drawing ends once all have come.
void RankingLoss::DrawNegatives(uint32_t example, Ids own_tags, Random& random) {
  sorted_tags_.assign(own_tags.begin(), own_tags.end());
  std::ranges::sort(sorted_tags_);
  const size_t others = config_.tags - own_tags.size();
  size_t distinct = 0;
  for (uint32_t draw = 0; draw < config_.neg_size && distinct < others; ++draw) {
    uint64_t tag = random.Below(others);
    for (const uint32_t own : sorted_tags_) tag += tag >= own ? 1 : 0;
    const uint32_t slot = tags_.Add(tag);
    if (last_negative_of_[slot] == example) continue;
    last_negative_of_[slot] = example;
    drawn_.Push(slot);
    ++distinct;
  }
}

size_t RankingLoss::AppendCandidates(size_t example, std::vector<uint32_t>& slots) const {
  slots.insert(slots.end(), drawn_[example].begin(), drawn_[example].end());
  return 1;
}

void RankingLoss::Begin(std::span<const float* const> rows, Gradient& gradient) {
  rows_ = rows;
  inverse_lengths_.clear();
  for (const float* row : rows) inverse_lengths_.push_back(InverseLength(row, config_.emb_dim));
  gradients_.Reset(keys(), config_.emb_dim, gradient);
}

bool RankingLoss::Run(size_t example, const float* vector, Score& score, float* vector_gradient) {
  const size_t size = config_.emb_dim;
  const Direction text{vector, InverseLength(vector, size)};
  const auto match = [&](uint32_t slot) {
    return Match{slot,
                 Dot(vector, rows_[slot], size) * text.inverse_length * inverse_lengths_[slot]};
  };
  const Match positive = match(drawn_[example][0]);
  // An example that has every tag keeps this, and so has no loss.
  Match hardest{positive.slot, -INFINITY};
  for (const uint32_t slot : drawn_[example].subspan(1)) {
    const Match negative = match(slot);
    if (negative.cosine > hardest.cosine || std::isnan(negative.cosine)) hardest = negative;
  }
  ++score.examples;
  score.correct += positive.cosine > hardest.cosine ? 1 : 0;
  // NaN goes on into the loss and the gradients, so that a diverged run is noticed.
  const float hinge = config_.margin - positive.cosine + hardest.cosine;
  if (hinge <= 0) return false;
  score.loss += WeightOf(example) * hinge;

  std::fill_n(vector_gradient, size, 0.0F);
  const auto backward = [&](const Match& with, float sign) {
    const float factor = WeightOf(example) * sign / static_cast<float>(drawn_.size());
    const Direction tag{rows_[with.slot], inverse_lengths_[with.slot]};
    AddCosineGradient(factor, text, tag, with.cosine, size, vector_gradient);
    AddCosineGradient(factor, tag, text, with.cosine, size, gradients_.Row(with.slot));
  };
  backward(positive, -1);
  backward(hardest, 1);
  return true;
}

}  // namespace rowhouse
