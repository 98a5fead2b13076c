#include "models/tagspace/pooled_loss.h"

#include <algorithm>
#include <cmath>

#include "models/tagspace/bag_math.h"
#include "models/tagspace/dense_math.h"
#include "ps/base/random.h"

namespace rowhouse {

void PooledLoss::Draw(std::span<const Example> batch) {
  Weigh(batch);
  // One more than asked for, since it may be the example's own.
  pool_size_ = std::min<size_t>(config_.tags, size_t{config_.neg_size} + 1);
  size_t most = pool_size_;
  for (const Example& example : batch) most += example.tags.size();
  tags_.Reset(most);
  // Floyd's algorithm: distinct tags, with one draw for each.
  constexpr uint64_t kPoolStream = 2;
  Random pool_random(Mix(batch[0].seed, kPoolStream));
  for (uint64_t last = config_.tags - pool_size_; last < config_.tags; ++last) {
    const size_t before = tags_.size();
    if (tags_.Add(pool_random.Below(last + 1)) != before) tags_.Add(last);
  }

  own_.Clear();
  first_draws_.clear();
  for (const Example& example : batch) {
    Random random(example.seed);
    const size_t count = example.tags.size();
    const size_t positive = random.Below(count);
    for (size_t i = 0; i < count; ++i) own_.Push(tags_.Add(example.tags[(positive + i) % count]));
    own_.EndList();
    first_draws_.push_back(random.Below(pool_size_));
  }
}

size_t PooledLoss::AppendCandidates(size_t example, std::vector<uint32_t>& slots) const {
  const Ids own = own_[example];
  slots.insert(slots.end(), own.begin(), own.end());
  for (size_t i = 0; i < pool_size_; ++i) {
    const uint32_t slot = (first_draws_[example] + i) % pool_size_;
    if (std::ranges::find(own, slot) == own.end()) slots.push_back(slot);
  }
  return own.size();
}

void PooledLoss::Begin(std::span<const float* const> rows, Gradient& gradient) {
  const size_t size = config_.emb_dim;
  rows_ = rows;
  inverse_lengths_.clear();
  for (const float* row : rows) inverse_lengths_.push_back(InverseLength(row, size));
  directions_.resize(size * pool_size_);
  for (size_t slot = 0; slot < pool_size_; ++slot) {
    const float* row = rows[slot];
    const float scale = inverse_lengths_[slot];
    for (size_t i = 0; i < size; ++i) directions_[i * pool_size_ + slot] = row[i] * scale;
  }
  cosines_.resize(pool_size_);
  gradients_.Reset(keys(), size, gradient);
}

bool PooledLoss::Run(size_t example, const float* vector, Score& score, float* vector_gradient) {
  const size_t size = config_.emb_dim;
  const Direction text{vector, InverseLength(vector, size)};
  CombineRows(directions_.data(), size, pool_size_, vector, cosines_.data());
  Multiply(text.inverse_length, cosines_);
  Pull positive{};
  float best_own = -INFINITY;
  for (const uint32_t& slot : own_[example]) {
    const float cosine =
        Dot(vector, rows_[slot], size) * text.inverse_length * inverse_lengths_[slot];
    if (&slot == own_[example].data()) positive = {slot, cosine, 0};
    best_own = std::max(best_own, cosine);
    if (slot < pool_size_) cosines_[slot] = -INFINITY;
  }
  const uint32_t hardest = ArgMax(cosines_);
  ++score.examples;
  const bool has_tags = !own_[example].empty();
  score.correct += (has_tags ? best_own : 0) > cosines_[hardest] ? 1 : 0;
  pulls_.clear();
  // A NaN goes on into the loss, so that a diverged run is noticed.
  const float loss = !has_tags                        ? Repel(hardest)
                     : std::isnan(positive.cosine)    ? positive.cosine
                     : config_.loss == Loss::kHardest ? Hinge(positive, hardest, 1)
                     : config_.loss == Loss::kWarp    ? Warp(positive, example)
                                                      : Softmax(positive, cosines_[hardest]);
  score.loss += WeightOf(example) * loss;
  if (pulls_.empty()) return false;
  std::fill_n(vector_gradient, size, 0.0F);
  for (const auto [slot, cosine, slope] : pulls_) {
    const float factor = WeightOf(example) * slope / static_cast<float>(own_.size());
    const Direction tag{rows_[slot], inverse_lengths_[slot]};
    AddCosineGradient(factor, text, tag, cosine, size, vector_gradient);
    AddCosineGradient(factor, tag, text, cosine, size, gradients_.Row(slot));
  }
  return true;
}

float PooledLoss::Hinge(Pull positive, uint32_t negative, float weight) {
  const float hinge = config_.margin - positive.cosine + cosines_[negative];
  if (hinge <= 0) return 0;
  positive.slope = -weight;
  pulls_ = {positive, {negative, cosines_[negative], weight}};
  return weight * hinge;
}

float PooledLoss::Repel(uint32_t hardest) {
  if (cosines_[hardest] <= 0) return 0;
  pulls_ = {{hardest, cosines_[hardest], 1}};
  return cosines_[hardest];
}

float PooledLoss::Warp(Pull positive, size_t example) {
  size_t draws = 0;
  for (size_t i = 0; i < pool_size_; ++i) {
    const size_t slot = (first_draws_[example] + i) % pool_size_;
    if (cosines_[slot] == -INFINITY) continue;
    ++draws;
    if (cosines_[slot] <= positive.cosine - config_.margin) continue;
    // Close to 1 + 1/2 + ... + 1/rank.
    const float rank = static_cast<float>(config_.tags - 1) / static_cast<float>(draws);
    return Hinge(positive, slot, 1 + std::log(rank));
  }
  return 0;
}

float PooledLoss::Softmax(Pull positive, float hardest) {
  const float top = std::max(positive.cosine, hardest);
  float total = 0;
  const auto add = [&](uint32_t slot, float cosine) {
    total +=
        pulls_.emplace_back(Pull{slot, cosine, std::exp(kSoftmaxScale * (cosine - top))}).slope;
  };
  add(positive.slot, positive.cosine);
  for (uint32_t slot = 0; slot < pool_size_; ++slot) {
    if (cosines_[slot] != -INFINITY) add(slot, cosines_[slot]);
  }
  const float loss = std::log(total / pulls_[0].slope);
  for (Pull& pull : pulls_) pull.slope *= kSoftmaxScale / total;
  pulls_[0].slope -= kSoftmaxScale;
  return loss;
}

}  // namespace rowhouse
