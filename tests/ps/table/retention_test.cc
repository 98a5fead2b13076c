// Which rows a sparse table keeps, and how they are listed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <set>

#include "ps/base/random.h"
#include "ps/plan/plan.h"
#include "ps/table/sparse_table.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

// Rows of one float that start at 10, and that each gradient raises by 1.
class Subject {
 public:
  explicit Subject(const Retention& retention)
      : table_({.name = "t",
                .initializer = {.mean = 10},
                .optimizer = {.kind = OptimizerKind::kMomentum, .rate = 1, .momentum = 0},
                .retention = retention},
               workers_) {}

  void Push(const std::vector<Key>& keys, Action action = Action::kOptimize) {
    table_.Apply({keys}, std::vector<float>(keys.size(), -1).data(), action);
    action == Action::kAssign ? table_.FinishAssignment() : table_.FinishStep();
  }

  float Pull(Key key) const {
    float value = 0;
    table_.Read({{&key, 1}}, &value);
    return value;
  }

  std::vector<Key> Keys(size_t at_a_time = 1000) const {
    std::vector<Key> keys;
    ScannedRows piece;
    for (std::optional<ScanCursor> at = ScanCursor(); at;) {
      at = table_.Scan(*at, at_a_time, /*with_states=*/false, piece);
      keys.insert(keys.end(), piece.keys.begin(), piece.keys.end());
    }
    return keys;
  }

  const SparseTable& table() const { return table_; }

 private:
  Workers workers_;
  SparseTable table_;
};

std::vector<Key> Range(Key first, size_t count) {
  std::vector<Key> keys(count);
  std::iota(keys.begin(), keys.end(), first);
  return keys;
}

TEST(Admission, MakesARowAtTheThirdGradientAndPullsDoNotCount) {
  Subject subject({.admit_after = 3});
  for (int sighting = 0; sighting < 2; ++sighting) {
    subject.Push({7});
    EXPECT_EQ(subject.Pull(7), 0);
  }
  EXPECT_EQ(subject.table().rows(), 0);
  subject.Push({7, 8, 8, 8, 8});
  EXPECT_EQ(subject.Pull(7), 11);
  EXPECT_EQ(subject.Pull(8), 12);
  subject.Push({9}, Action::kAssign);
  EXPECT_EQ(subject.Pull(9), -1);
}

TEST(Admission, ForgetsOldSightings) {
  Subject subject({.admit_after = 2, .max_age = 1});
  for (const Key key : {1, 2, 1}) subject.Push({key});
  EXPECT_EQ(subject.table().rows(), 0);
  subject.Push({1});
  EXPECT_EQ(subject.Pull(1), 11);
}

TEST(EvictionByAge, KeepsEveryYoungRowAndNoOldOne) {
  constexpr int kMaxAge = 20;
  Random random(1);
  Subject subject({.max_age = kMaxAge});
  struct Row {
    float value = 10;
    int pushed = 0;
  };
  std::map<Key, Row> model;
  for (int step = 0; step < 200; ++step) {
    std::vector<Key> keys(300);
    for (Key& key : keys) {
      Row& row = model[key = random.Below(8000)];
      row = {row.value + 1, step};
    }
    subject.Push(keys);
    std::erase_if(model, [&](const auto& entry) {
      const float value = subject.Pull(entry.first);
      const int age = step - entry.second.pushed;
      EXPECT_TRUE(value == 10 ? age >= kMaxAge
                              : value == entry.second.value && age < kMaxAge * 5 / 4);
      return value == 10;
    });
    ASSERT_EQ(subject.table().rows(), model.size());
  }
}

TEST(EvictionByAge, APushFindsNoTraceOfARowEvictedSinceItsPull) {
  Subject subject({.max_age = 1});
  subject.Push({1});
  EXPECT_EQ(subject.Pull(1), 11);
  for (const Key key : {2, 3, 1}) subject.Push({key});
  EXPECT_EQ(subject.Keys(), std::vector<Key>{1});
  EXPECT_EQ(subject.Pull(1), 11);
}

TEST(EvictionByBudget, KeepsMemoryFlatAndTheRowsInUse) {
  constexpr uint64_t kBudget = 1 << 20;
  Subject subject({.memory_budget = kBudget, .evict_when_full = true});
  for (Key step = 1; step <= 150; ++step) {
    subject.Push(Range(step * 10000, 2000));
    subject.Push(Range(0, 100));
    ASSERT_LE(subject.table().bytes(), kBudget * 1.05);
  }
  EXPECT_GT(subject.table().bytes(), kBudget * 0.8);
  for (const Key key : Range(0, 100)) EXPECT_EQ(subject.Pull(key), 160);
  EXPECT_EQ(subject.Pull(1'500'000), 11);
  EXPECT_EQ(subject.Pull(10'000), 10);
}

TEST(EvictionByBudget, DropsWhatWasAssignedLongestAgoAndAgesNothing) {
  for (const uint32_t max_age : {0, 2}) {
    Subject subject({.max_age = max_age, .memory_budget = 1 << 20, .evict_when_full = true});
    for (Key first = 0; first < 100'000; first += 1000) {
      subject.Push(Range(first, 1000), Action::kAssign);
    }
    subject.Push({});
    for (const Key key : Range(90'000, 10'000)) ASSERT_EQ(subject.Pull(key), -1) << key;
    for (const Key key : Range(0, 10'000)) ASSERT_EQ(subject.Pull(key), 10) << key;
  }
}

TEST(EvictionByBudget, KeysThatComeOnceDriveOutNoRow) {
  Subject subject({.admit_after = 2, .memory_budget = 1 << 20, .evict_when_full = true});
  for (int sighting = 0; sighting < 2; ++sighting) subject.Push(Range(0, 1000));
  for (Key step = 1; step <= 50; ++step) subject.Push(Range(step * 10000, 2000));
  EXPECT_EQ(subject.table().rows(), 1000);
  EXPECT_LE(subject.table().bytes(), 1 << 20);
}

TEST(Eviction, DoesNotDependOnTheNumberOfServers) {
  const Retention retention{
      .admit_after = 2, .max_age = 30, .memory_budget = 200'000, .evict_when_full = true};
  Subject whole(retention);
  std::array<Subject, 2> halves = {Subject(retention), Subject(retention)};
  Random random(1);
  for (int step = 0; step < 60; ++step) {
    std::vector<Key> keys(1000);
    std::array<std::vector<Key>, 2> routed;
    for (Key& key : keys) {
      key = random.Below(20000);
      routed[ShardOfKey(key, 2)].push_back(key);
    }
    whole.Push(keys);
    for (const int shard : {0, 1}) halves[shard].Push(routed[shard]);
  }
  std::vector<Key> joined = halves[0].Keys();
  for (const Key key : halves[1].Keys()) joined.push_back(key);
  EXPECT_GT(joined.size(), 500);
  EXPECT_TRUE(joined == whole.Keys());
}

TEST(Budget, WithoutEvictionRefusesAPushWholeAndStillServesOldRows) {
  Subject subject({.memory_budget = 1 << 20});
  subject.Push(Range(0, 10000));
  EXPECT_THAT(ErrorOf<Error>([&] { subject.Push(Range(0, 50000)); }), HasSubstr("\"t\" is full"));
  EXPECT_EQ(subject.table().rows(), 10000);
  subject.Push(Range(0, 10000));
  EXPECT_EQ(subject.Pull(0), 12);
  EXPECT_THAT(ErrorOf([] { Subject({.memory_budget = 1000}); }), HasSubstr("46080 or more"));
}

TEST(Growth, TakesAtMost26BytesARowBeyondTheFloats) {
  Subject subject({.max_age = 1'000'000});
  for (Key first = 0; first < 600'000; first += 20'000) {
    subject.Push(Range(first, 20'000));
    if (first < 100'000) continue;
    EXPECT_LE(subject.table().bytes(), subject.table().rows() * (2 * sizeof(float) + 26));
  }
}

TEST(Scan, ListsEveryKeyOnceInPiecesOfAnySize) {
  Subject subject({});
  subject.Push(Range(UINT64_MAX - 2500, 5000));
  const std::vector<Key> keys = subject.Keys(10000);
  EXPECT_EQ(keys.size(), 5000);
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 5000);
  for (const size_t at_a_time : {1, 7, 5000}) EXPECT_TRUE(subject.Keys(at_a_time) == keys);
}

TEST(Scan, HasOneOrderWhateverTheIndexHasBeenThrough) {
  Subject churned({.max_age = 1});
  for (Key round = 0; round < 4; ++round) churned.Push(Range(round * 70'000, 200'000));
  const std::vector<Key> keys = churned.Keys(333);
  EXPECT_EQ(keys.size(), 200'000);
  const auto place = [](Key key) { return std::pair(PartitionOf(key), KeyIndex::RankOf(key)); };
  EXPECT_EQ(std::ranges::adjacent_find(keys, std::greater_equal(), place), keys.end());
}

}  // namespace
}  // namespace rowhouse
