#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/worker/data/filling_disk.h"
#include "worker/data/numbers.h"
#include "worker/data/partition.h"
#include "worker/data/partition_files.h"

namespace rowhouse {

namespace {

using ::testing::HasSubstr;
using enum PartitionKind;
using Labels = std::vector<uint32_t>;

// Each class in turn, as many times as it is counted.
Labels LabelsOf(const std::vector<int>& counts) {
  Labels labels;
  for (size_t label = 0; label < counts.size(); ++label) {
    labels.insert(labels.end(), counts[label], label);
  }
  Random(5).Shuffle(labels);
  return labels;
}

Labels TenEvenClasses() { return LabelsOf(std::vector(10, 1000)); }

// For each client, its rows of each label, the most first.
std::vector<std::vector<int>> Tallies(const Labels& labels, const PartitionOptions& options,
                                      uint32_t clients) {
  std::vector<std::vector<int>> tallies;
  for (const std::vector<uint64_t>& rows : DealRows(labels, options, clients)) {
    std::map<uint32_t, int> counts;
    for (const uint64_t row : rows) ++counts[labels[row]];
    std::vector<int>& tally = tallies.emplace_back();
    for (const auto& [label, count] : counts) tally.push_back(count);
    std::ranges::sort(tally, std::greater());
  }
  return tallies;
}

TEST(Partition, EveryKindDealsEachRowOnceInExactSizes) {
  const Labels labels = LabelsOf({700, 3, 0, 250, 1, 49});
  Labels all(labels.size());
  std::iota(all.begin(), all.end(), 0);
  for (const PartitionKind kind : {kIid, kShards, kMixed, kSomeIid, kDirichlet}) {
    for (const uint32_t clients : {1, 7, 334}) {
      for (const auto& [percent, alpha] : {std::pair(0.0, 1e-6), {33.3, 0.1}, {100.0, 1e9}}) {
        const auto parts = DealRows(labels, {kind, clients, 3, percent, alpha}, clients);
        Labels dealt;
        for (uint32_t client = 0; client < clients; ++client) {
          ASSERT_EQ(parts[client].size(), 1003 / clients + (client < 1003 % clients));
          ASSERT_TRUE(std::ranges::is_sorted(parts[client]));
          dealt.insert(dealt.end(), parts[client].begin(), parts[client].end());
        }
        std::ranges::sort(dealt);
        ASSERT_EQ(dealt, all);
      }
    }
    EXPECT_EQ(DealRows(labels, {kind, 1}, 9), DealRows(labels, {kind, 1}, 9));
    EXPECT_NE(DealRows(labels, {kind, 1}, 9), DealRows(labels, {kind, 2}, 9));
  }
}

TEST(Partition, IidMixesEvenSortedRows) {
  Labels labels = TenEvenClasses();
  std::ranges::sort(labels);
  for (const std::vector<int>& tally : Tallies(labels, {}, 10)) {
    EXPECT_THAT(tally, ::testing::Each(::testing::AllOf(::testing::Gt(60), ::testing::Lt(140))));
  }
}

TEST(Partition, ShardsGiveMostClientsTwoLabels) {
  int with_two = 0;
  for (const std::vector<int>& tally : Tallies(TenEvenClasses(), {.kind = kShards}, 100)) {
    EXPECT_EQ(tally[0], tally.size() == 1 ? 100 : 50);
    with_two += tally.size() == 2;
  }
  EXPECT_GT(with_two, 80);
}

TEST(Partition, MoreShardsThanExamplesAreRefusedButMoreClientsAreNot) {
  const Labels labels = LabelsOf({5, 5});
  EXPECT_EQ(DealRows(labels, {.kind = kShards}, 5).size(), 5);
  for (const uint32_t clients : {6, 11}) {
    EXPECT_THAT(ErrorOf([&] { DealRows(labels, {.kind = kShards}, clients); }),
                HasSubstr("more shards than examples"));
  }
  EXPECT_TRUE(DealRows(labels, {}, 11)[10].empty());
  EXPECT_TRUE(DealRows(labels, {.kind = kDirichlet}, 11)[10].empty());
}

TEST(Partition, MixedAddsACommonShareToDifferentLabels) {
  for (const auto& tally : Tallies(TenEvenClasses(), {kMixed, 1, 3, 0}, 10)) {
    EXPECT_GE(tally.size(), 3);
    EXPECT_LT(tally[0], 340);
  }
  int common = 0;
  for (const auto& tally : Tallies(TenEvenClasses(), {kMixed, 1, 2, 20}, 25)) {
    EXPECT_GE(tally.size(), 9);
    common += 400 - tally[0] - tally[1];
  }
  // The fifth that is common, less its share of the client's own two labels.
  EXPECT_NEAR(common, 1600, 200);
}

TEST(Partition, SomeIidMakesTheFirstClientsIid) {
  const auto tallies = Tallies(TenEvenClasses(), {kSomeIid, 1, 2, 30}, 50);
  for (size_t client = 0; client < tallies.size(); ++client) {
    EXPECT_EQ(tallies[client].size() == 10, client < 15);
    EXPECT_EQ(tallies[client][0] + tallies[client][1] > 140, client >= 15);
  }
}

TEST(Partition, DirichletSharesHaveTheMomentOfTheirAlpha) {
  const Labels labels = LabelsOf(std::vector(10, 4000));
  for (const double alpha : {0.1, 1.0, 100.0}) {
    // The chance that two of a client's rows have one label.
    double same = 0;
    for (const auto& tally : Tallies(labels, {.kind = kDirichlet, .dirichlet_alpha = alpha}, 800)) {
      for (const int count : tally) same += count * (count - 1) / (50.0 * 49 * 800);
    }
    const double expected = (alpha + 1) / (10 * alpha + 1);
    EXPECT_NEAR(same, expected, 0.06 * expected) << alpha;
  }
}

TEST(Partition, ALargeAlphaSharesOutARareClass) {
  for (const auto& tally :
       Tallies(LabelsOf({9500, 500}), {.kind = kDirichlet, .dirichlet_alpha = 1e4}, 10)) {
    EXPECT_NEAR(tally.at(1), 50, 30);
  }
}

// Floats of any finite bits.
Dataset RandomFloats(uint32_t rows, uint32_t width) {
  Dataset dataset{.tags = 3, .input = InputShape{.width = width}};
  Random random(1);
  std::vector<float> numbers(width);
  for (uint32_t row = 0; row < rows; ++row) {
    for (float& number : numbers) {
      do number = std::bit_cast<float>(static_cast<uint32_t>(random.Next()));
      while (!std::isfinite(number));
    }
    dataset.train.Add({.tags = std::array{row % 3}, .numbers = numbers});
  }
  return dataset;
}

TEST(Partition, PartsHoldTheRowsThatWereDealt) {
  RowCache rows;
  Labels labels;
  for (uint32_t row = 0; row < 100; ++row) {
    labels.push_back(row % 7);
    rows.Add({std::array{row % 7, 9U}, Labels(1 + row % 5, row)});
  }
  const PartitionOptions options{.kind = kShards};
  const std::vector<RowCache> parts = SplitRows(rows, options, 6);
  for (uint32_t client = 0; client < 6; ++client) {
    std::vector<uint64_t> numbers;
    parts[client].Scan([&](const Example& row) { numbers.push_back(row.words.back()); });
    EXPECT_EQ(numbers, DealRows(labels, options, 6)[client]);
    EXPECT_EQ(PartOf(rows, options, 6, client).fingerprint(), parts[client].fingerprint());
  }
}

TEST(Partition, AThousandPartsReserveLittleMoreThanTheData) {
  const auto allocated = []() -> size_t {
#if __GLIBC_PREREQ(2, 33)
    const auto heap = mallinfo2();
#else
    const auto heap = mallinfo();
#endif
    return heap.uordblks + heap.hblkhd;
  };
  const Dataset dataset = RandomFloats(10'000, 100);
  const size_t before = allocated();
  if (before == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  const std::vector<RowCache> parts = SplitRows(dataset.train, {}, 1000);
  EXPECT_LT(allocated() - before, dataset.train.cells() * sizeof(uint32_t) * 11 / 10);
}

TEST(PartitionFiles, FloatsComeBackToTheBit) {
  const TempFolder folder;
  const Dataset dataset = RandomFloats(2, 20'000);
  const std::vector<RowCache> parts = SplitRows(dataset.train, {}, 3);
  WritePartition(dataset, parts, "", folder.path() / "out", SystemDisk());
  for (int client = 0; client < 3; ++client) {
    const Dataset read =
        LoadNumbers({.data_dir = folder.path() / "out" / ("client_" + std::to_string(client)),
                     .is_part = true});
    EXPECT_EQ(read.train.fingerprint(), parts[client].fingerprint());
    EXPECT_EQ(read.input, dataset.input);
  }
}

TEST(PartitionFiles, ReplacesOnlyItsOwnFilesAndOnlyWhole) {
  const TempFolder folder;
  const Path out = folder.path() / "out";
  const Dataset dataset = RandomFloats(9, 2);
  const auto write = [&](uint32_t clients, int files = 100) {
    FillingDisk disk(files);
    return ErrorOf<Error>([&] {
      WritePartition(dataset, SplitRows(dataset.train, {}, clients), "picture", out, disk);
    });
  };
  EXPECT_EQ(write(3, 2), "full");
  EXPECT_TRUE(is_empty(folder.path()));
  EXPECT_EQ(write(3), "no error");
  const std::string first = folder.Read("out/client_0/train.csv");
  for (int files = 0; files < 4; ++files) EXPECT_EQ(write(2, files), "full");
  EXPECT_EQ(folder.Read("out/client_0/train.csv"), first);
  EXPECT_EQ(write(2), "no error");
  EXPECT_FALSE(exists(out / "client_2"));

  folder.Write("out/client_1/notes.txt", "mine");
  EXPECT_THAT(write(2), HasSubstr("notes.txt: in the way"));
  EXPECT_EQ(folder.Read("out/client_1/notes.txt"), "mine");
}

}  // namespace

}  // namespace rowhouse
