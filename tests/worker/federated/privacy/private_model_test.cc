#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <set>

#include "models/batch.h"
#include "models/shortcuts.h"
#include "tests/support/errors.h"
#include "worker/federated/privacy/private_model.h"

namespace rowhouse {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using Values = std::vector<double>;

// An example is a row number and two floats. Its gradient is the first float in that row of table
// 0, which it names, and the second in table 1.
struct Point {
  uint32_t row;
  float x;
  float y;
};

class Plain : public Computation {
 public:
  void Prepare(std::span<const Example> batch) override {
    points_.clear();
    for (const Example& example : batch) {
      points_.push_back({example.tags[0], std::bit_cast<float>(example.words[0]),
                         std::bit_cast<float>(example.words[1])});
    }
  }
  std::span<const Key> Keys(size_t /*table*/) const override { return {}; }
  Score Run(std::span<const TableView> /*parameters*/, std::span<Gradient> gradients) override {
    EXPECT_EQ(points_.size(), 1);
    gradients[0] = {{points_[0].row}, {points_[0].x}};
    gradients[1] = {{}, {points_[0].y}};
    return {.examples = 1, .loss = points_[0].x, .correct = 1};
  }

 protected:
  std::vector<Point> points_;
};

class Clipping final : public Plain, public ClipsExamples {
 public:
  Clipping(size_t rows, int& calls) : rows_(rows), calls_(calls) {}

  Score RunClipped(std::span<const TableView> /*parameters*/, float clip,
                   std::span<Gradient> gradients) override {
    ++calls_;
    gradients[0].values.assign(rows_, 0);
    gradients[1].values.assign(1, 0);
    for (const auto [row, x, y] : points_) {
      const float factor = std::min(1.0F, clip / std::hypot(x, y));
      gradients[0].values[row] += factor * x;
      gradients[1].values[0] += factor * y;
    }
    return {.examples = points_.size(), .loss = 1, .correct = 1};
  }

 private:
  size_t rows_;
  int& calls_;
};

struct Toy final : Model {
  Toy(size_t rows, bool clips)
      : tables{{.name = "x", .kind = TableKind::kDense, .rows = rows},
               {.name = "y", .kind = TableKind::kDense, .rows = 1}},
        clips(clips) {}

  const std::vector<TableSpec>& Tables() const override { return tables; }
  std::unique_ptr<Computation> NewComputation() const override {
    if (clips) return std::make_unique<Clipping>(tables[0].rows, clipped_runs);
    return std::make_unique<Plain>();
  }

  std::vector<TableSpec> tables;
  bool clips;
  mutable int clipped_runs = 0;
};

// Both tables' gradients, end to end.
Values GradientOf(Computation& computation, const std::vector<Point>& points,
                  Score* score = nullptr) {
  Batch batch;
  for (const auto& [row, x, y] : points) {
    const std::array words = {std::bit_cast<uint32_t>(x), std::bit_cast<uint32_t>(y)};
    batch.Add({.tags = {&row, 1}, .words = words});
  }
  batch.Add({});
  std::vector<Gradient> gradients(2);
  computation.Prepare(batch.examples());
  const Score result = computation.Run(std::vector<TableView>(2), gradients);
  if (score != nullptr) *score = result;
  EXPECT_TRUE(gradients[0].keys.empty());
  Values all(gradients[0].values.begin(), gradients[0].values.end());
  all.push_back(gradients[1].values.at(0));
  return all;
}

class EitherPath : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(PrivateModel, EitherPath, testing::Bool());

TEST_P(EitherPath, ClipsEachExampleOverAllTablesAndDividesByTheExpectedBatch) {
  const Toy toy(3, GetParam());
  const PrivateModel model(toy, 5, 0, 10);
  EXPECT_THAT(GradientOf(*model.NewComputation(), {{0, 1, 2}, {2, 30, -40}, {0, 0, 0}}),
              Pointwise(DoubleNear(1e-6), Values{0.1, 0, 0.3, -0.2}));
  EXPECT_EQ(toy.clipped_runs, GetParam() ? 1 : 0);
}

TEST_P(EitherPath, LetsAnOutlierMoveTheSumByTheClipAtMost) {
  const Toy toy(2, GetParam());
  const PrivateModel model(toy, 2, 0, 1);
  const auto computation = model.NewComputation();
  const Values without = GradientOf(*computation, {{0, 1, 1}, {1, -7, 3}});
  for (const float outlier : {1e3F, -1e15F, 3e38F, INFINITY, NAN}) {
    const Values with = GradientOf(*computation, {{0, 1, 1}, {1, outlier, 9}, {1, -7, 3}});
    double squares = 0;
    for (size_t i = 0; i < with.size(); ++i) squares += std::pow(with[i] - without[i], 2);
    EXPECT_LE(std::sqrt(squares), 2 + 1e-5) << outlier;
  }
}

TEST_P(EitherPath, ScoresEveryBatchTheSame) {
  const Toy toy(1, GetParam());
  const PrivateModel model(toy, 1, 1, 6.7);
  for (const size_t size : {0, 3}) {
    Score score;
    GradientOf(*model.NewComputation(), std::vector<Point>(size, {0, 5, 5}), &score);
    EXPECT_EQ(score.examples, 7);
    EXPECT_EQ(score.loss, 0);
    EXPECT_EQ(score.correct, 0);
  }
}

// Each bound is over 6 standard errors wide.
TEST_P(EitherPath, AddsNormalNoiseOfSigmaTimesClipToEveryComponent) {
  const Toy toy(200002, GetParam());
  const PrivateModel model(toy, 3, 0.5, 4);
  Values noise = GradientOf(*model.NewComputation(), {{0, 0, 0}});
  EXPECT_NE(noise.back(), 0);
  for (double& value : noise) value /= 3 * 0.5 / 4;
  const auto size = static_cast<double>(noise.size());
  const auto mean_of = [&](int power, size_t lag) {
    double sum = 0;
    for (size_t i = 0; i < noise.size(); ++i)
      sum += std::pow(noise[i] * noise[(i + lag) % noise.size()], power);
    return sum / size;
  };
  EXPECT_NEAR(mean_of(1, 0), 1, 0.02);
  EXPECT_NEAR(mean_of(2, 0), 3, 0.15);
  for (const size_t lag : {1, 16, 1024, 2048}) {
    EXPECT_NEAR(mean_of(1, lag), 0, 0.015) << lag;
    EXPECT_NEAR(mean_of(2, lag), 1, 0.06) << lag;
  }
  for (const double z : {-3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 1.5, 3.0}) {
    const double share = std::erfc(-z / std::numbers::sqrt2) / 2;
    const auto below = std::ranges::count_if(noise, [&](double value) { return value < z; });
    EXPECT_NEAR(below, share * size, 6.5 * std::sqrt(size * share * (1 - share))) << z;
  }
}

TEST_P(EitherPath, DrawsNewNoiseForEqualBatchesAndEmptyOnes) {
  const Toy toy(5, GetParam());
  const PrivateModel model(toy, 1, 1, 1);
  std::set<Values> seen;
  for (int run = 0; run < 2; ++run) {
    const auto computation = model.NewComputation();
    for (const size_t size : {0, 0, 1, 1})
      seen.insert(GradientOf(*computation, std::vector<Point>(size, {0, 1, 1})));
  }
  EXPECT_EQ(seen.size(), 8);
}

TEST(PrivateModel, RefusesWhatItCannotProtect) {
  Toy toy(1, false);
  EXPECT_THAT(ErrorOf([&] { PrivateModel(toy, 0, 1, 1); }), HasSubstr("--dp_clip is 0"));
  EXPECT_THAT(ErrorOf([&] { PrivateModel(toy, 1, -1, 1); }), HasSubstr("--dp_sigma is -1"));
  EXPECT_THAT(ErrorOf([&] { PrivateModel(toy, 1, 1, 0); }), HasSubstr("expected batch is 0"));
  toy.tables[0].kind = TableKind::kSparse;
  EXPECT_THAT(ErrorOf([&] { PrivateModel(toy, 1, 1, 1); }), HasSubstr("is sparse"));
}

}  // namespace

}  // namespace rowhouse
