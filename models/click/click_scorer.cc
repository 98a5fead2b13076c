#include "models/click/click_scorer.h"

#include <algorithm>
#include <cmath>

#include "models/click/click_computation.h"

namespace rowhouse {

void ClickScorer::Add(float logit, bool is_positive) {
  (is_positive ? positives_ : negatives_).push_back(logit);
  loss_ += LogLoss(logit, is_positive);
}

ClickScores ClickScorer::Result() {
  std::ranges::sort(negatives_);
  std::ranges::sort(positives_);
  // The negatives below each positive, and those that are not above it: a tie counts as half.
  double wins = 0;
  for (size_t below = 0, not_above = 0; const float logit : positives_) {
    while (below < negatives_.size() && negatives_[below] < logit) ++below;
    while (not_above < negatives_.size() && negatives_[not_above] <= logit) ++not_above;
    wins += static_cast<double>(below + not_above) / 2;
  }
  const auto positives = static_cast<double>(positives_.size());
  const auto negatives = static_cast<double>(negatives_.size());
  const double rows = positives + negatives;
  const auto surprise = [&](double count) {
    return count > 0 ? count / rows * std::log(rows / count) : 0;
  };
  return {.auc = positives * negatives > 0 ? wins / (positives * negatives) : NAN,
          .log_loss = loss_ / rows,
          .constant_log_loss = surprise(positives) + surprise(negatives)};
}

}  // namespace rowhouse
