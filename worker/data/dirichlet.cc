#include "worker/data/dirichlet.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace rowhouse {

namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

// Uniform in (0, 1).
double OpenUnit(Random& random) {
  return (static_cast<double>(random.Next() >> 12) + 0.5) * 0x1p-52;
}

double Normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(OpenUnit(random)));
  return radius * std::cos(2 * std::numbers::pi * OpenUnit(random));
}

// The logarithm of a gamma variate, after Marsaglia and Tsang. For a small shape the variate itself
// is mostly too small for a double.
double LogGammaVariate(double shape, Random& random) {
  const double boost = std::log(OpenUnit(random)) / shape;
  const double d = shape + 1 - 1.0 / 3;
  while (true) {
    const double x = Normal(random);
    const double root = 1 + x / std::sqrt(9 * d);
    if (root <= 0) continue;
    const double v = root * root * root;
    if (std::log(OpenUnit(random)) < x * x / 2 + d * (1 - v + std::log(v))) {
      return std::log(d * v) + boost;
    }
  }
}

// The running sums of the shares of the classes that have rows left.
std::vector<double> RunningShares(std::vector<double> logs, const std::vector<uint64_t>& left) {
  for (size_t i = 0; i < logs.size(); ++i) {
    if (left[i] == 0) logs[i] = kNever;
  }
  const double highest = std::ranges::max(logs);
  double sum = 0;
  for (double& share : logs) share = sum += std::exp(share - highest);
  return logs;
}

}  // namespace

std::vector<uint32_t> DrawDirichletClasses(std::vector<uint64_t>& left, uint64_t size, double alpha,
                                           Random& random) {
  // Drawing again is cheaper than summing all shares whenever one of many classes runs out.
  constexpr int kMostMisses = 8;
  std::vector<uint32_t> classes;
  if (size == 0) return classes;
  const auto rows = static_cast<double>(std::reduce(left.begin(), left.end()));
  const double for_a_row = alpha * static_cast<double>(left.size()) / rows;
  std::vector<double> logs(left.size(), kNever);
  for (size_t i = 0; i < left.size(); ++i) {
    if (left[i] > 0) logs[i] = LogGammaVariate(for_a_row * static_cast<double>(left[i]), random);
  }
  std::vector<double> sums = RunningShares(logs, left);
  for (int misses = 0; classes.size() < size;) {
    const size_t drawn =
        std::ranges::lower_bound(sums, OpenUnit(random) * sums.back()) - sums.begin();
    if (left[drawn] > 0) {
      --left[drawn];
      classes.push_back(drawn);
      misses = 0;
    } else if (++misses == kMostMisses) {
      sums = RunningShares(logs, left);
    }
  }
  return classes;
}

}  // namespace rowhouse
