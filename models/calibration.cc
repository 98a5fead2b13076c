#include "models/calibration.h"

#include <fmt/format.h>
#include <eigen3/Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <utility>

#include "models/logit_math.h"

namespace rowhouse {
namespace {

double LogitOf(const Calibration& calibration, float score, float best) {
  return calibration.scale * score + calibration.lead * best + calibration.offset;
}

double SigmoidOf(double logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace

std::string Calibration::ToString() const {
  return fmt::format("{:d} {} {} {} {} {:d}", independent, scale, lead, offset, threshold, fitted);
}

std::optional<Calibration> Calibration::Parse(std::string_view text) {
  Calibration read;
  std::istringstream fields{std::string(text)};
  fields >> read.independent >> read.scale >> read.lead >> read.offset >> read.threshold >>
      read.fitted;
  return fields && fields.eof() && read.scale > 0 ? std::optional(read) : std::nullopt;
}

void Calibration::Apply(std::span<float> scores) const {
  if (independent) return Sigmoids(scale, lead * Largest(scores) + offset, scores);
  ScaledSoftmax(scale, scores);
}

void Calibrator::Add(Ids own, std::span<const float> scores) {
  // The best wrong tags are all kept. The others are alike, so a few stand for them.
  constexpr size_t kKept = 32;
  ranked_.assign(scores.begin(), scores.end());
  Row& row = rows_.emplace_back(Row{Largest(scores), {}});
  for (const uint32_t tag : own)
    row.tags.push_back({std::exchange(ranked_[tag], -INFINITY), 1, true});
  std::erase(ranked_, -INFINITY);
  const size_t best = std::min(kKept, ranked_.size());
  std::vector<float> leaders(best);
  std::partial_sort_copy(ranked_.begin(), ranked_.end(), leaders.begin(), leaders.end(),
                         std::greater());
  for (const float score : leaders) row.tags.push_back({score, 1, false});
  std::erase_if(ranked_, [&](float score) { return score >= leaders.back(); });
  const size_t sampled = std::min(kKept, ranked_.size());
  for (size_t i = 0; i < sampled; ++i) {
    row.tags.push_back({ranked_[i * ranked_.size() / sampled],
                        static_cast<float>(ranked_.size()) / static_cast<float>(sampled), false});
  }
}

Calibration Calibrator::Fit(bool independent) const {
  Calibration fit = independent ? FitSigmoid() : Calibration{.scale = FitSoftmax()};
  fit.threshold = BestThreshold(fit);
  fit.fitted = true;
  return fit;
}

// The likelihood's slope falls as the scale grows, so its zero is found by bisection.
float Calibrator::FitSoftmax() const {
  // As if one more row had been wrong, so that rows which are all right do not promise certainty.
  const double doubt = 1 / static_cast<double>(rows_.size() + 2);
  double least = 1e-2;
  double most = 1e3;
  for (int halving = 0; halving < 14; ++halving) {
    const auto scale = static_cast<float>(std::sqrt(least * most));
    double slope = 0;
    for (const Row& row : rows_) {
      double total = 0;
      double expected = 0;
      double own = 0;
      double rival = -INFINITY;
      for (const Tag& tag : row.tags) {
        const double mass = tag.count * std::exp(scale * (tag.score - row.best));
        total += mass;
        expected += mass * tag.score;
        if (tag.own) own = tag.score;
        if (!tag.own) rival = std::max<double>(rival, tag.score);
      }
      slope += (1 - doubt) * own + doubt * rival - expected / total;
    }
    (slope > 0 ? least : most) = scale;
  }
  return static_cast<float>(std::sqrt(least * most));
}

// Platt's logistic regression, by Newton's method.
Calibration Calibrator::FitSigmoid() const {
  double own = 0;
  double others = 0;
  for (const Row& row : rows_) {
    for (const Tag& tag : row.tags) (tag.own ? own : others) += tag.count;
  }
  Eigen::Vector3d weights(0, 0, std::log((own + 1) / (others + 1)));
  for (int iteration = 0; iteration < 50; ++iteration) {
    Eigen::Vector3d gradient = Eigen::Vector3d::Zero();
    Eigen::Matrix3d curvature = 1e-3 * Eigen::Matrix3d::Identity();
    double steepest = 0;
    for (const Row& row : rows_) {
      for (const Tag& tag : row.tags) {
        const Eigen::Vector3d x(tag.score, row.best, 1);
        const double probability = SigmoidOf(weights.dot(x));
        const double target = tag.own ? (own + 1) / (own + 2) : 1 / (others + 2);
        gradient += tag.count * (probability - target) * x;
        curvature += tag.count * probability * (1 - probability) * x * x.transpose();
      }
    }
    const Eigen::Vector3d step = curvature.ldlt().solve(gradient);
    // Far from the optimum a whole step overshoots, so no text's best logit may move by much.
    constexpr double kLongestMove = 2;
    for (const Row& row : rows_)
      steepest = std::max(steepest, std::abs(step.dot(Eigen::Vector3d(row.best, row.best, 1))));
    weights -= step * kLongestMove / std::max(steepest, kLongestMove);
    if (steepest < 1e-2) break;
  }
  // A model that has learnt nothing may get a negative scale, which would reverse the tags' order.
  const Eigen::Vector3f fit = weights.cast<float>();
  return {.independent = true, .scale = std::max(fit[0], 1e-2F), .lead = fit[1], .offset = fit[2]};
}

float Calibrator::BestThreshold(const Calibration& calibration) const {
  std::vector<std::pair<double, const Tag*>> by_probability;
  double own = 0;
  for (const Row& row : rows_) {
    const auto mass = [&](const Tag& tag) {
      return std::exp(calibration.scale * (tag.score - row.best));
    };
    double total = 0;
    for (const Tag& tag : row.tags) total += tag.count * mass(tag);
    for (const Tag& tag : row.tags) {
      own += tag.own ? 1 : 0;
      const double probability = calibration.independent
                                     ? SigmoidOf(LogitOf(calibration, tag.score, row.best))
                                     : mass(tag) / total;
      by_probability.emplace_back(probability, &tag);
    }
  }
  std::ranges::sort(by_probability, std::greater(), [](const auto& entry) { return entry.first; });
  double taken = 0;
  double hits = 0;
  double best_f1 = 0;
  double threshold = calibration.threshold;
  for (size_t i = 0; i + 1 < by_probability.size(); ++i) {
    const auto& [probability, tag] = by_probability[i];
    taken += tag->count;
    hits += tag->own ? 1 : 0;
    const double next = by_probability[i + 1].first;
    if (const double f1 = 2 * hits / (taken + own); f1 > best_f1 && next < probability) {
      best_f1 = f1;
      threshold = (probability + next) / 2;
    }
  }
  return static_cast<float>(threshold);
}

}  // namespace rowhouse
