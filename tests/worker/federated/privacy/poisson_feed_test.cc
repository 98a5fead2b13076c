#include "worker/federated/privacy/poisson_feed.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace rowhouse {
namespace {

using testing::DoubleNear;

// Row r has the tag r, and r % 5 + 1 words that are all r + shift.
RowCache Rows(uint32_t count, RowCacheLimits limits = {}, uint32_t shift = 0) {
  RowCache rows(limits);
  for (uint32_t row = 0; row < count; ++row)
    rows.Add({{&row, 1}, std::vector(row % 5 + 1, row + shift)});
  return rows;
}

// Seeds, by row.
std::map<uint32_t, uint64_t> Sample(Feed& feed, uint32_t pass, uint64_t number) {
  Batch batch;
  feed.Read(pass, number, batch);
  std::map<uint32_t, uint64_t> sample;
  for (const Example& example : batch.examples()) {
    if (example.tags.empty()) continue;
    const uint32_t row = example.tags[0];
    EXPECT_TRUE(std::ranges::equal(example.words, std::vector(row % 5 + 1, row)));
    sample[row] = example.seed;
  }
  EXPECT_EQ(batch.examples().size(), sample.size() + 1);
  return sample;
}

TEST(PoissonFeed, TakesEachRowIndependentlyAtTheRate) {
  const RowCache rows = Rows(50);
  PoissonFeed feed(rows, 0.2, 4000);
  std::vector<double> taken(50);
  double variance = 0;
  for (uint64_t number = 0; number < 4000; ++number) {
    const auto sample = Sample(feed, 0, number);
    for (const auto& [row, seed] : sample) ++taken[row];
    variance += std::pow(static_cast<double>(sample.size()) - 10, 2) / 4000;
  }
  EXPECT_THAT(taken, testing::Each(DoubleNear(800, 170)));
  EXPECT_NEAR(variance, 50 * 0.2 * 0.8, 1.2);
}

TEST(PoissonFeed, RepeatsABatchButNoOtherFeedDoes) {
  const RowCache rows = Rows(400);
  PoissonFeed feed(rows, 0.5, 2);
  PoissonFeed twin(rows, 0.5, 2);
  const auto first = Sample(feed, 0, 0);
  for (auto other : {Sample(feed, 0, 1), Sample(feed, 1, 0), Sample(twin, 0, 0)}) {
    size_t in_both = 0;
    for (const auto& [row, seed] : first) {
      in_both += other.count(row);
      EXPECT_NE(other[row], seed);
    }
    EXPECT_NEAR(in_both, 100, 60);
  }
  EXPECT_EQ(Sample(feed, 0, 0), first);
}

TEST(PoissonFeed, ReadsRowsThatLieInAFile) {
  const RowCache rows = Rows(3000, {.memory_bytes = 1000, .block_bytes = 300});
  PoissonFeed feed(rows, 1, 1);
  EXPECT_EQ(Sample(feed, 0, 0).size(), 3000);
}

TEST(PoissonFeed, GivesABlankForAnEmptySampleAndNothingPastThePass) {
  for (const uint32_t count : {0, 10}) {
    const RowCache rows = Rows(count);
    PoissonFeed feed(rows, 1e-30, 2);
    EXPECT_TRUE(Sample(feed, 0, 1).empty());
    Batch batch;
    feed.Read(0, 2, batch);
    EXPECT_TRUE(batch.examples().empty());
  }
}

TEST(PoissonFeed, HasAFingerprintOfTheRowCountAlone) {
  const auto fingerprint = [](const RowCache& rows) {
    return PoissonFeed(rows, 1, 1).fingerprint();
  };
  EXPECT_EQ(fingerprint(Rows(5)), fingerprint(Rows(5, {}, 1)));
  EXPECT_NE(fingerprint(Rows(5)), fingerprint(Rows(6)));
}

}  // namespace
}  // namespace rowhouse
