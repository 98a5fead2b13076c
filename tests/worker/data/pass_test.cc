#include "worker/data/pass.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <vector>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "worker/data/row_cache.h"

namespace rowhouse {
namespace {

constexpr RowCacheLimits kInMemory{.block_bytes = 256, .most_blocks = 64};
constexpr RowCacheLimits kInAFile{.memory_bytes = 1000, .block_bytes = 256, .most_blocks = 64};
constexpr size_t kSmallWindow = 16 << 10;
constexpr uint32_t kRows = 3000;

// A row's tag is its number, which tells its words. A few rows exceed a block and the memory.
std::vector<uint32_t> WordsOf(uint32_t row) {
  std::vector<uint32_t> words(row % 500 == 7 ? 5000 : Mix(row) % 12);
  std::iota(words.begin(), words.end(), row);
  return words;
}

RowCache NumberedRows(uint32_t rows, const RowCacheLimits& limits) {
  RowCache cache(limits);
  for (uint32_t row = 0; row < rows; ++row) cache.Add({{&row, 1}, WordsOf(row)});
  return cache;
}

// The number and seed of each row read.
using Visits = std::vector<std::pair<uint32_t, uint64_t>>;

Visits Read(Pass& pass, uint64_t first, size_t count) {
  Batch batch;
  pass.Read(first, count, batch);
  Visits visits;
  for (const Example& example : batch.examples()) {
    EXPECT_TRUE(std::ranges::equal(example.words, WordsOf(example.tags[0])));
    visits.emplace_back(example.tags[0], example.seed);
  }
  return visits;
}

Visits ReadAll(const RowCache& cache, uint64_t seed, uint64_t number) {
  Pass pass(cache, seed, number, kSmallWindow);
  return Read(pass, 0, SIZE_MAX);
}

TEST(RowCache, ScansRowsInOrderWithABoundedIndex) {
  for (const RowCacheLimits& limits : {kInMemory, kInAFile}) {
    const RowCache cache = NumberedRows(kRows, limits);
    uint32_t row = 0;
    cache.Scan([&](const Example& example) {
      ASSERT_THAT(example.tags, testing::ElementsAre(row));
      ASSERT_TRUE(std::ranges::equal(example.words, WordsOf(row++)));
    });
    EXPECT_EQ(row, kRows);
    EXPECT_EQ(cache.rows(), kRows);
    EXPECT_LE(cache.blocks(), limits.most_blocks);
  }
}

TEST(RowCache, FingerprintTellsContentNotStorage) {
  EXPECT_EQ(NumberedRows(kRows, kInMemory).fingerprint(),
            NumberedRows(kRows, kInAFile).fingerprint());
  const std::vector<uint32_t> ids = {1, 2, 3};
  std::set<uint64_t> fingerprints;
  for (const auto& tag_counts : {std::vector{1}, {2}, {1, 2}, {2, 1}}) {
    RowCache cache;
    for (const int tags : tag_counts)
      cache.Add({{ids.data(), ids.data() + tags}, std::span(ids).subspan(tags)});
    fingerprints.insert(cache.fingerprint());
  }
  EXPECT_EQ(fingerprints.size(), 4);
}

TEST(RowCache, LeavesNoFileInTmpdirAndNamesItWhenItFails) {
  const TempFolder folder;
  setenv("TMPDIR", (folder / "missing").c_str(), 1);
  EXPECT_THAT(ErrorOf<Error>([] { NumberedRows(kRows, kInAFile); }), testing::HasSubstr("TMPDIR"));
  setenv("TMPDIR", folder.path().c_str(), 1);
  const RowCache cache = NumberedRows(kRows, kInAFile);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  unsetenv("TMPDIR");
}

TEST(Pass, MeetsEachRowOnceWithItsOwnSeed) {
  for (const uint32_t rows : {0U, 1U, 2U, 8U, 100U, kRows}) {
    std::set<uint32_t> numbers;
    std::set<uint64_t> seeds;
    const Visits visits = ReadAll(NumberedRows(rows, kInAFile), 1, 0);
    for (const auto& [number, seed] : visits) {
      numbers.insert(number);
      seeds.insert(seed);
    }
    EXPECT_EQ(visits.size(), rows);
    EXPECT_EQ(numbers.size(), rows);
    EXPECT_EQ(seeds.size(), rows);
  }
}

TEST(Pass, DependsOnTheSeedAndThePassAlone) {
  const RowCache cache = NumberedRows(kRows, kInAFile);
  const Visits visits = ReadAll(cache, 1, 2);
  EXPECT_EQ(visits, ReadAll(NumberedRows(kRows, kInMemory), 1, 2));
  for (const Visits& other : {ReadAll(cache, 1, 3), ReadAll(cache, 2, 2), ReadAll(cache, 2, 1)}) {
    int same_places = 0;
    for (size_t i = 0; i < kRows; ++i) same_places += visits[i].first == other[i].first;
    EXPECT_LT(same_places, 20);
    EXPECT_EQ(std::ranges::count(other, visits[0]), 0);
  }
}

TEST(Pass, GivesAPositionTheSameRowWhateverWasReadBefore) {
  const RowCache cache = NumberedRows(kRows, kInAFile);
  const Visits all = ReadAll(cache, 1, 0);
  Pass pass(cache, 1, 0, kSmallWindow);
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t first = random.Below(kRows + 100);
    const size_t count = random.Below(200);
    const auto at = [&](size_t position) { return all.data() + std::min<size_t>(position, kRows); };
    ASSERT_EQ(Read(pass, first, count), Visits(at(first), at(first + count)));
  }
  EXPECT_EQ(Read(pass, UINT64_MAX, 5), Visits());
}

TEST(Pass, MixesRowsThatAreSortedByTagOverManyWindows) {
  constexpr uint32_t kRowsOfATag = 20000;
  RowCache cache({.memory_bytes = 1000, .block_bytes = 64});
  for (uint32_t row = 0; row < 2 * kRowsOfATag; ++row) {
    const uint32_t tag = row / kRowsOfATag;
    cache.Add({{&tag, 1}, {&row, 1}});
  }
  Pass pass(cache, 1, 0, 4 * kSmallWindow);
  Batch batch;
  for (uint64_t first = 0; first < cache.rows(); first += 200) {
    pass.Read(first, 200, batch);
    uint32_t second_tags = 0;
    for (const Example& example : batch.examples()) second_tags += example.tags[0];
    ASSERT_NEAR(second_tags, 100, 35) << first;
  }
}

TEST(Batch, KeepsItsMemoryWhenMovedAndRefilled) {
  const RowCache cache = NumberedRows(100, kInMemory);
  Pass pass(cache, 1, 0);
  Batch batch;
  pass.Read(0, 100, batch);
  const uint32_t* ids = batch.examples()[0].tags.data();
  Batch moved = std::move(batch);
  pass.Read(50, 50, moved);
  EXPECT_EQ(moved.examples().size(), 50);
  EXPECT_EQ(moved.examples()[0].tags.data(), ids);
}

TEST(Rows, KeepEveryKindOfFeatureThroughACacheAndABatch) {
  const std::vector<uint32_t> ids = {3, 1, 4};
  const std::vector<float> numbers = {0.5, -2, 7};
  const std::vector<uint8_t> pixels = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<Example> rows = {
      {.words = ids}, {.words = ids, .weights = numbers}, {.numbers = numbers}};
  for (size_t size = 0; size <= pixels.size(); ++size)
    rows.push_back({.pixels = std::span(pixels).first(size)});
  RowCache cache;
  for (Example& row : rows) {
    row.tags = std::span(ids).first(2);
    cache.Add(row);
  }
  Batch batch;
  cache.Scan([&](const Example& row) { batch.Add(row); });
  ASSERT_EQ(batch.examples().size(), rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto same = [&](auto field) {
      return std::ranges::equal(batch.examples()[i].*field, rows[i].*field);
    };
    EXPECT_TRUE(same(&Example::tags) && same(&Example::words) && same(&Example::weights) &&
                same(&Example::numbers) && same(&Example::pixels))
        << i;
  }
}

}  // namespace
}  // namespace rowhouse
