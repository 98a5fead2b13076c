#include "worker/federated/privacy/accountant.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <tuple>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Beyond these the series lose their precision.
constexpr double kLeastSigma = 1e-3;
constexpr double kMostSigma = 1e6;

// Those of Opacus, with more at each end: a large epsilon needs orders near 1, a small one high
// ones.
std::vector<double> MakeOrders() {
  std::vector<double> orders = {1.01, 1.02, 1.05};
  for (int tenths = 11; tenths < 110; ++tenths) orders.push_back(tenths / 10.0);
  for (int order = 11; order < 64; ++order) orders.push_back(order);
  for (int order = 64; order <= 4096; order += order / 8) orders.push_back(order);
  return orders;
}

// A sum of terms that are given by their logarithms, and may be too large for a double.
class LogSum {
 public:
  void Add(double log_term, double sign = 1) {
    if (log_term > log_unit_) {
      sum_ *= std::exp(log_unit_ - log_term);
      log_unit_ = log_term;
    }
    sum_ += sign * std::exp(log_term - log_unit_);
  }

  double Log() const { return log_unit_ + std::log(sum_); }

 private:
  double log_unit_ = 0;
  double sum_ = 0;
};

// ln P(Z > z) for a standard normal Z. Where erfc would underflow, by its asymptotic series.
double LogTail(double z) {
  if (z < 35) return std::log(std::erfc(z / std::numbers::sqrt2) / 2);
  const double u = 1 / (z * z);
  return -z * z / 2 - std::log(z * std::sqrt(2 * std::numbers::pi)) +
         std::log1p(u * (-1 + u * (3 - 15 * u)));
}

// ln E[(the density with the example / the density without)^order], by its binomial series.
double LogMoment(double rate, double sigma, double order) {
  constexpr double kLogNegligible = -32;
  const double log_in = std::log(rate);
  const double log_out = std::log1p(-rate);
  const auto log_term = [&](double k) {
    return k * log_in + (order - k) * log_out + (k * k - k) / (2 * sigma * sigma);
  };
  const bool whole = order == std::floor(order);
  // A fractional power has one series on each side of this point.
  const double split = sigma * sigma * (log_out - log_in) + 0.5;
  LogSum sum;
  double log_binomial = 0;
  double sign = 1;
  for (double k = 0;; ++k) {
    if (whole) {
      sum.Add(log_binomial + log_term(k));
      if (k == order) break;
    } else {
      const double below = log_binomial + log_term(k) + LogTail((k - split) / sigma);
      const double above =
          log_binomial + log_term(order - k) + LogTail((split - order + k) / sigma);
      sum.Add(below, sign);
      sum.Add(above, sign);
      // From here on the terms shrink and alternate, so a sum that ends on a positive one errs
      // high.
      if (k > order && sign > 0 && std::max(below, above) < kLogNegligible) break;
    }
    log_binomial += std::log(std::abs(order - k) / (k + 1));
    if (k > order) sign = -sign;
  }
  return sum.Log();
}

// Of one step.
double Rdp(double rate, double sigma, double order) {
  if (sigma == 0) return kInfinity;
  // The bound without sampling holds for every rate.
  if (rate == 1 || sigma < kLeastSigma || sigma > kMostSigma) return order / (2 * sigma * sigma);
  return std::max(0.0, LogMoment(rate, sigma, order) / (order - 1));
}

// Function(args...), from a bounded memory of this thread's earlier calls.
template <auto Function, typename... Args>
double Memoized(Args... args) {
  constexpr size_t kMostAnswers = 1 << 16;
  thread_local std::map<std::tuple<Args...>, double> answers;
  if (const auto known = answers.find({args...}); known != answers.end()) return known->second;
  const double answer = Function(args...);
  if (answers.size() == kMostAnswers) answers.clear();
  return answers[{args...}] = answer;
}

// Every order gives a bound. They fall and then rise, since (order - 1) x epsilon is convex, so a
// bisection finds the least.
template <typename RdpAt>
double LeastEpsilon(double delta, const RdpAt& rdp_at) {
  static const std::vector<double> orders = MakeOrders();
  const auto epsilon_at = [&](size_t index) {
    const double order = orders[index];
    return rdp_at(order) + std::log1p(-1 / order) - std::log(delta * order) / (order - 1);
  };
  size_t low = 0;
  for (size_t high = orders.size() - 1; low < high;) {
    const size_t middle = (low + high) / 2;
    if (epsilon_at(middle + 1) < epsilon_at(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::max(0.0, epsilon_at(low));
}

double SearchSigma(double epsilon, double delta, double rate, uint64_t steps) {
  const auto suffices = [&](double sigma) {
    const auto rdp_at = [&](double order) {
      return static_cast<double>(steps) * Rdp(rate, sigma, order);
    };
    return rate == 0 || steps == 0 || LeastEpsilon(delta, rdp_at) <= epsilon;
  };
  // From 1 outwards, where the answer mostly is and the series are short.
  double high = 1;
  while (!suffices(high)) {
    high *= 2;
    if (high < kMostSigma) continue;
    Fail<InputError>(
        "no noise keeps {} steps within epsilon {} at delta {}; raise $dp_epsilon or $dp_delta",
        steps, epsilon, delta);
  }
  while (high > kLeastSigma && suffices(high / 2)) high /= 2;
  double low = high / 2;
  while (high > low * 1.0001) {
    const double middle = std::sqrt(low * high);
    (suffices(middle) ? high : low) = middle;
  }
  return high;
}

void Check(std::span<const Spending> spent, double delta) {
  if (!(delta > 0 && delta < 1)) Fail<InputError>("delta is {}; give one between 0 and 1", delta);
  for (const Spending& entry : spent) entry.Check();
}

}  // namespace

bool Spending::valid() const { return rate >= 0 && rate <= 1 && sigma >= 0 && sigma < kInfinity; }

void Spending::Check() const {
  if (valid()) return;
  Fail<InputError>(
      "the sampling rate is {} and sigma {}; give a rate from 0 to 1 and a sigma of 0 or more",
      rate, sigma);
}

double EpsilonOf(std::span<const Spending> spent, double delta) {
  Check(spent, delta);
  const auto costs = [](const Spending& entry) { return entry.rate > 0 && entry.steps > 0; };
  if (std::ranges::none_of(spent, costs)) return 0;
  return LeastEpsilon(delta, [&](double order) {
    double sum = 0;
    for (const Spending& entry : spent) {
      if (costs(entry))
        sum += static_cast<double>(entry.steps) * Memoized<Rdp>(entry.rate, entry.sigma, order);
    }
    return sum;
  });
}

double SigmaFor(double epsilon, double delta, double rate, uint64_t steps) {
  const Spending plan{.rate = rate, .steps = steps};
  Check({&plan, 1}, delta);
  if (!(epsilon > 0)) Fail<InputError>("epsilon is {}; give one above 0", epsilon);
  return Memoized<SearchSigma>(epsilon, delta, rate, steps);
}

}  // namespace rowhouse
