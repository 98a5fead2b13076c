// A trainer on several threads: sharing each batch, or racing on the tables.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <numeric>

#include "ps/base/fail.h"
#include "tests/support/errors.h"
#include "worker/threads/race.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

// The loss is the mean over examples of bias x the sum of their words' rows.
class Product final : public Model {
 public:
  static constexpr uint32_t kFatalWord = 1'000'000;

  explicit Product(Precision precision = Precision::kFloat32) { tables_[0].precision = precision; }

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Multiplying>();
  }

 private:
  struct Multiplying final : Computation {
    void Prepare(std::span<const Example> batch) override {
      std::map<Key, float> counts;
      for (const Example& example : batch) {
        for (const uint32_t word : example.words) ++counts[word];
      }
      if (counts.contains(kFatalWord)) Fail("the fatal word");
      examples = batch.size();
      keys.clear();
      shares.clear();
      for (const auto& [key, count] : counts) {
        keys.push_back(key);
        shares.push_back(count / static_cast<float>(examples));
      }
    }
    std::span<const Key> Keys(size_t /*table*/) const override { return keys; }

    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      const float bias = parameters[1].dense[0];
      float sum = 0;
      gradients[0] = {keys};
      for (size_t i = 0; i < keys.size(); ++i) {
        sum += shares[i] * *parameters[0].rows[i];
        gradients[0].values.push_back(shares[i] * bias);
      }
      gradients[1].values.assign(1, sum);
      return {.examples = examples, .loss = static_cast<float>(examples) * bias * sum};
    }

    size_t examples = 0;
    std::vector<Key> keys;
    std::vector<float> shares;
  };

  std::vector<TableSpec> tables_ = {
      {.name = "words", .optimizer = {.rate = 1}},
      {"bias", TableKind::kDense, 1, 1, {.mean = -1}, {.rate = 1e-30F}}};
};

// The loss, the bias's gradient and each word's, where word w has the value w.
std::map<int, double> Outcome(Computation& computation, std::span<const Example> batch) {
  computation.Prepare(batch);
  const std::vector<float> values(computation.Keys(0).begin(), computation.Keys(0).end());
  std::vector<const float*> rows(values.size());
  std::iota(rows.begin(), rows.end(), values.data());
  const std::array bias = {3.0F};
  const std::array views = {TableView{.rows = rows}, TableView{.dense = bias}};
  std::array<Gradient, 2> gradients;
  const Score score = computation.Run(views, gradients);
  EXPECT_EQ(score.examples, batch.size());
  std::map<int, double> outcome = {{-2, score.loss / 100}, {-1, gradients[1].values.at(0)}};
  for (size_t i = 0; i < gradients[0].keys.size(); ++i) {
    EXPECT_TRUE(outcome.emplace(gradients[0].keys[i], gradients[0].values[i]).second);
  }
  return outcome;
}

TEST(SplitModel, GivesTheGradientOfTheWholeBatchWhateverItsSize) {
  const Product model;
  const SplitModel split(model, 3);
  const std::unique_ptr<Computation> whole = model.NewComputation();
  const std::unique_ptr<Computation> in_parts = split.NewComputation();
  Random random(1);
  for (const size_t size : {50, 1, 16, 7, 25, 64}) {
    std::vector<std::array<uint32_t, 2>> words(size);
    std::vector<Example> batch;
    for (auto& pair : words) {
      for (uint32_t& word : pair) word = random.Below(20);
      batch.push_back({.words = pair});
    }
    const std::map<int, double> expected = Outcome(*whole, batch);
    const std::map<int, double> found = Outcome(*in_parts, batch);
    EXPECT_EQ(found.size(), expected.size());
    for (const auto& [key, value] : expected) EXPECT_NEAR(found.at(key), value, 1e-3) << size;
  }
}

// Each row has a word of its own, which no two threads ever update at once.
class Race : public ::testing::Test, public Observer {
 protected:
  static constexpr uint32_t kRows = 1001;

  Race() {
    for (uint32_t row = 0; row < kRows; ++row) rows_.Add({std::array{0U}, std::array{row}});
  }

  void Run(uint32_t passes, Precision precision = Precision::kFloat32) {
    batches_.clear();
    TrainInRace({.passes = passes}, 3, Product(precision), LocalRows(rows_), *this);
  }

  void PassStarted(uint32_t /*pass*/) override { batches_.push_back(0); }
  void BatchDone(uint32_t pass, uint64_t batch, const Score& /*score*/) override {
    EXPECT_EQ(batch, batches_.at(pass)++);
  }
  Task PassDone(uint32_t /*pass*/, Score score, Store& store,
                std::span<const TableSpec> tables) override {
    EXPECT_EQ(score.examples, rows_.rows());
    values_.clear();
    const Store::ScanVisitor keep = [&](auto /*keys*/, std::span<const float> values) {
      for (size_t i = 0; i < values.size(); i += tables[0].width) values_.push_back(values[i]);
    };
    co_await store.Scan(tables[0], keep);
  }
  bool WantsMore() const override { return batches_.size() < 3; }

  RowCache rows_;
  std::vector<uint64_t> batches_;
  std::vector<float> values_;
};

TEST_F(Race, TakesEachRowOnceAPassUntilNoMoreAreWantedInEveryPrecision) {
  for (const auto precision : {Precision::kFloat32, Precision::kFloat16, Precision::kBfloat16}) {
    Run(10, precision);
    EXPECT_THAT(batches_, ElementsAre(kRows, kRows, kRows));
    EXPECT_EQ(values_.size(), kRows);
    EXPECT_THAT(values_, Each(3));
  }
}

TEST_F(Race, LosesOnlyUpdatesWhenAllThreadsShareARow) {
  for (uint32_t row = kRows; row < 2 * kRows; ++row)
    rows_.Add({std::array{0U}, std::array{0U, row}});
  for (const auto precision : {Precision::kFloat32, Precision::kFloat16, Precision::kBfloat16}) {
    Run(1, precision);
    EXPECT_EQ(std::ranges::count(values_, 1), 2 * kRows - 1);
    EXPECT_GT(std::ranges::max(values_), 2);
  }
}

TEST_F(Race, EndsEveryThreadWithTheErrorOfOne) {
  rows_.Add({std::array{0U}, std::array{Product::kFatalWord}});
  EXPECT_EQ(ErrorOf<Error>([&] { Run(2); }), "the fatal word");
  EXPECT_TRUE(values_.empty());
}

}  // namespace
}  // namespace rowhouse
