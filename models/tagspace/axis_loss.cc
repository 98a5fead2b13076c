#include "models/tagspace/axis_loss.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/logit_math.h"
#include "models/tagspace/bag_math.h"
#include "models/tagspace/dense_math.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

void AxisLoss::Draw(std::span<const Example> batch) {
  Weigh(batch);
  batch_ = batch;
}

size_t AxisLoss::AppendCandidates(size_t /*example*/, std::vector<uint32_t>& /*slots*/) const {
  return 0;  // It reads no tag's embedding.
}

void AxisLoss::Begin(std::span<const float* const> rows, Gradient& gradient) {
  bias_ = rows[0];
  gradients_.Reset(keys(), config_.tags, gradient);
}

bool AxisLoss::Run(size_t example, const float* vector, Score& score, float* vector_gradient) {
  const Ids own = batch_[example].tags;
  const std::span scores(vector_gradient, config_.tags);
  std::copy_n(vector, config_.tags, vector_gradient);
  Accumulate(1, {bias_, config_.tags}, vector_gradient);
  ++score.examples;
  // The steps below would hide an overflow, and a diverged run must be noticed.
  if (!AllFinite(scores)) {
    score.loss = NAN;
    return false;
  }
  const uint32_t best = ArgMax(scores);
  score.correct += (own.empty() ? scores[best] <= 1 : std::ranges::count(own, best) > 0) ? 1 : 0;

  const float loss = config_.loss == Loss::kSquaredHinge ? SquaredHinge(own, scores)
                     : config_.loss == Loss::kLogistic   ? Logistic(own, scores)
                                                         : Multinomial(own, scores);
  score.loss += WeightOf(example) * loss;
  if (loss == 0) return false;
  Multiply(WeightOf(example) / static_cast<float>(batch_.size()), scores);
  Accumulate(1, scores, gradients_.Row(0));
  return true;
}

float AxisLoss::SquaredHinge(Ids own, std::span<float> scores) {
  own_scores_.clear();
  for (const uint32_t tag : own) own_scores_.push_back(scores[tag]);
  ZeroNegatives(scores);
  for (size_t i = 0; i < own.size(); ++i) scores[own[i]] = std::min(0.0F, own_scores_[i] - 2);
  return Dot(scores.data(), scores.data(), scores.size()) / 2;
}

float AxisLoss::Logistic(Ids own, std::span<float> scores) {
  Sigmoids(1, -std::log(static_cast<float>(scores.size() - 1)), scores);
  for (const uint32_t tag : own) scores[tag] -= 1;
  // One logarithm serves many tags, until their product grows too small.
  double loss = 0;
  double likelihood = 1;
  for (const float error : scores) {
    likelihood *= std::max(1 - std::abs(error), 1e-7F);
    if (likelihood < 1e-290) loss -= std::log(std::exchange(likelihood, 1));
  }
  return static_cast<float>(loss - std::log(likelihood));
}

float AxisLoss::Multinomial(Ids own, std::span<float> scores) {
  ScaledSoftmax(1, scores);
  const float share = 1 / static_cast<float>(own.empty() ? scores.size() : own.size());
  float loss = 0;
  const auto aim_at = [&](float& probability) {
    loss -= share * std::log(probability);
    probability -= share;
  };
  for (const uint32_t tag : own) aim_at(scores[tag]);
  if (own.empty()) std::ranges::for_each(scores, aim_at);
  return loss;
}

}  // namespace rowhouse
