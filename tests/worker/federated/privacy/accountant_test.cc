#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/support/errors.h"
#include "worker/federated/privacy/accountant.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

double Epsilon(const std::vector<Spending>& spent, double delta = 1e-5) {
  return EpsilonOf(spent, delta);
}

TEST(Accountant, MatchesOpacusAndTensorFlowPrivacy) {
  EXPECT_NEAR(Epsilon({{0.04, 1.5, 2250}}), 7.32911117, 1e-6);
  EXPECT_NEAR(Epsilon({{0.0025, 1.3, 6000}}), 0.72422340, 1e-6);
  EXPECT_NEAR(Epsilon({{0.001, 1.0, 30000}}, 1e-7), 1.41549885, 1e-6);
}

// The definition of RDP, integrated, and the best of many orders.
double EpsilonByIntegration(const std::vector<Spending>& spent) {
  constexpr double kStride = 0.02;
  double least = INFINITY;
  for (int tenths = 11; tenths < 110; ++tenths) {
    const double order = tenths / 10.0;
    double sum = 0;
    for (const auto [rate, sigma, steps] : spent) {
      double moment = 0;
      for (int i = -600; i < 1500; ++i) {
        const double z = i * kStride;
        const double ratio = 1 - rate + rate * std::exp((z - 0.5 / sigma) / sigma);
        moment += kStride * std::exp(order * std::log(ratio) - z * z / 2);
      }
      sum += static_cast<double>(steps) * std::log(moment / std::sqrt(2 * std::numbers::pi));
    }
    least = std::min(least, (sum - std::log(1e-5 * order)) / (order - 1) + std::log(1 - 1 / order));
  }
  return least;
}

TEST(Accountant, ComposesUnlikeStepsAsTheDefinitionHasIt) {
  for (const std::vector<Spending>& spent : std::vector<std::vector<Spending>>{
           {{0.5, 0.7, 100}}, {{0.9, 3, 50}}, {{0.01, 0.6, 1000}, {1, 4, 3}, {0.2, 2, 40}}}) {
    EXPECT_NEAR(Epsilon(spent), EpsilonByIntegration(spent), 1e-6);
  }
}

TEST(Accountant, CountsNoStepsAsFreeAndNoNoiseAsInfinite) {
  EXPECT_EQ(Epsilon({}), 0);
  EXPECT_EQ(Epsilon({{0.1, 0, 0}, {0, 1, 100}}), 0);
  EXPECT_EQ(Epsilon({{0.1, 0, 1}}), INFINITY);
}

TEST(Accountant, FindsTheLeastSigmaForSmallAndLargeTargets) {
  for (const double target : {0.01, 0.3, 3.0, 50.0, 2000.0}) {
    for (const double rate : {0.001, 0.5, 1.0}) {
      const double sigma = SigmaFor(target, 1e-5, rate, 2000);
      EXPECT_LE(Epsilon({{rate, sigma, 2000}}), target);
      EXPECT_GT(Epsilon({{rate, sigma * 0.999, 2000}}), target);
    }
  }
}

TEST(Accountant, RefusesNumbersOutOfRange) {
  EXPECT_THAT(ErrorOf([] { Epsilon({{1.5, 1, 1}}); }), HasSubstr("rate is 1.5"));
  EXPECT_THAT(ErrorOf([] { Epsilon({{0.5, NAN, 1}}); }), HasSubstr("sigma nan"));
  EXPECT_THAT(ErrorOf([] { Epsilon({}, 0); }), HasSubstr("delta is 0"));
  EXPECT_THAT(ErrorOf([] { SigmaFor(0, 1e-5, 0.1, 10); }), HasSubstr("epsilon is 0"));
  EXPECT_THAT(ErrorOf([] { SigmaFor(1e-6, 1e-9, 0.1, 10); }), HasSubstr("no noise"));
}

}  // namespace

}  // namespace rowhouse
