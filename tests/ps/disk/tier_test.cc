// Tables with a tier, held against the same tables in memory.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <numeric>

#include "ps/base/bytes.h"
#include "ps/base/random.h"
#include "ps/disk/damage.h"
#include "ps/disk/disk_tier.h"
#include "ps/snapshot/gathered.h"
#include "ps/snapshot/snapshots.h"
#include "ps/table/search.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<Key>;
using ::testing::HasSubstr;

constexpr uint64_t kCacheBytes = 300'000;
constexpr uint32_t kWidth = 16;

std::unique_ptr<Tier> TierIn(const Path& folder, uint64_t bytes = kCacheBytes) {
  return NewTier({folder, bytes});
}

Keys Range(Key first, size_t count) {
  Keys keys(count);
  std::iota(keys.begin(), keys.end(), first);
  return keys;
}

// Each value tells its key, and the round in which it was written.
Floats RowsOf(const Keys& keys, uint32_t round = 0) {
  Floats rows(keys.size() * kWidth);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<float>(keys[i / kWidth] + round);
  return rows;
}

SparseTable& Fill(TableSet& tables, size_t rows, const char* name = "t", uint32_t round = 0) {
  Table& table = tables.Declare({.name = name, .width = kWidth}, {});
  for (Key first = 0; first < rows; first += 1000) {
    const Keys keys = Range(first, 1000);
    table.Apply({keys}, RowsOf(keys, round).data(), Action::kAssign);
  }
  return dynamic_cast<SparseTable&>(table);
}

Floats Pull(const Table& table, const Keys& keys) {
  Floats rows(keys.size() * table.spec().width);
  table.Read({keys}, rows.data());
  return rows;
}

TierCounts CountsOf(const Table& table) { return table.tier_counts().value_or(TierCounts()); }

// Of all rows with their states, in the order of a scan.
uint64_t HashOfScan(const Table& table, size_t at_a_time) {
  std::array<Hasher, 3> hashers;
  ScannedRows rows;
  for (std::optional<ScanCursor> at = ScanCursor(); at;) {
    at = dynamic_cast<const SparseTable&>(table).Scan(*at, at_a_time, /*with_states=*/true, rows);
    EXPECT_LE(rows.keys.size(), at_a_time + 2);
    hashers[0].Add(AsBytes(rows.keys));
    hashers[1].Add(AsBytes(rows.values));
    hashers[2].Add(AsBytes(rows.states));
  }
  return Mix(Mix(hashers[0].Value(), hashers[1].Value()), hashers[2].Value());
}

std::multimap<Key, float> HitsIn(const Table& table) {
  const Floats query(table.spec().width, 1);
  const std::array bar_score{0.5F};
  const std::array bar_key{Key{0}};
  std::multimap<Key, float> found;
  for (std::optional<ScanCursor> at = ScanCursor(); at;) {
    const SearchHits hits = Search(table, {query, false, bar_score, bar_key, *at});
    for (size_t i = 0; i < hits.keys.size(); ++i) found.emplace(hits.keys[i], hits.scores[i]);
    at = hits.rest;
  }
  return found;
}

void Save(Snapshots& snapshots, uint64_t step) {
  snapshots.StartSave({.step = step});
  snapshots.Finish();
  ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);
}

std::optional<std::string> Restore(Snapshots& snapshots, uint64_t step) {
  snapshots.StartRestore(step);
  snapshots.Finish();
  return snapshots.TakeFailure();
}

std::vector<Path> FilesIn(const Path& folder, std::string_view part = "") {
  std::vector<Path> files;
  // A merge in the background may delete a file while the folder is listed.
  std::error_code ignored;
  for (fs::recursive_directory_iterator at(folder, ignored), end; at != end;
       at.increment(ignored)) {
    if (at->is_regular_file(ignored) && at->path().native().find(part) != std::string::npos)
      files.push_back(at->path());
  }
  return files;
}

void FlipAByte(const Path& file, std::streamoff offset) {
  std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = bytes.seekg(offset).get();
  bytes.seekp(offset).put(static_cast<char>(~byte));
}

Workload Large(uint64_t seed) { return {.seed = seed, .width = 8, .keys = 20'000, .batch = 1500}; }

TEST(Tier, ChangesNothingThatAnyVerbSees) {
  for (uint64_t seed = 1; seed <= 2; ++seed) {
    const TempFolder folder;
    const Workload work = Large(seed);
    TableSet plain(kNoLimit);
    TableSet tiered(kNoLimit, /*threads=*/seed, TierIn(folder.path(), kCacheBytes / seed));
    Random random(seed);
    for (uint64_t step = 0; step < 30; ++step) {
      for (TableSet* tables : {&plain, &tiered}) work.Step(*tables, step);
      for (const auto& [id, table] : tiered.all()) {
        if (!table->has_tier()) continue;
        const Keys keys = Range(random.Below(work.keys), 200);
        ASSERT_EQ(table->rows(), plain.Find(id).rows()) << "seed " << seed << ", step " << step;
        switch (random.Below(8)) {
          case 0:
            for (Table* each : {table.get(), &plain.Find(id)})
              dynamic_cast<SparseTable&>(*each).Erase(keys);
            break;
          case 1:
            ASSERT_EQ(HashOfScan(*table, 20 + random.Below(500)), HashOfScan(plain.Find(id), 999));
            break;
          case 2:
            ASSERT_EQ(HitsIn(*table), HitsIn(plain.Find(id)));
            break;
          default:  // It is still under way when the next steps change those rows.
            table->Prefetch(Range(0, 1000), /*for_push=*/true);
        }
      }
    }
    EXPECT_GT(CountsOf(tiered.Find(HashBytes("halves"))).reads, 0);
    EXPECT_EQ(work.Probe(tiered), work.Probe(plain)) << "seed " << seed;
  }
}

TEST(Tier, ASnapshotIsOfItsFirstMomentAndOpensWithOrWithoutATier) {
  const TempFolder folder;
  const Workload work = Large(7);
  const uint64_t expected = work.Expected(20);
  for (const bool saves_with_tier : {true, false}) {
    const Path saved = folder / (saves_with_tier ? "with" : "without");
    {
      TableSet tables(kNoLimit, 1, saves_with_tier ? TierIn(folder / "tier") : nullptr);
      Snapshots snapshots({saved}, {}, tables);
      work.Run(tables, 0, 20);
      snapshots.StartSave({.step = 20});
      for (uint64_t step = 20; step < 30; ++step, snapshots.Work()) work.Step(tables, step);
      snapshots.Finish();
      ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);
    }
    EXPECT_EQ(FilesIn(saved, "cold_").empty(), !saves_with_tier);
    for (const uint64_t cache_bytes : {uint64_t{0}, kCacheBytes, 100 * kCacheBytes}) {
      TableSet tables(kNoLimit, 1,
                      cache_bytes > 0 ? TierIn(folder / "tier", cache_bytes) : nullptr);
      Snapshots snapshots({saved}, {}, tables);
      ASSERT_EQ(Restore(snapshots, 20), std::nullopt);
      EXPECT_EQ(work.Probe(tables), expected) << saves_with_tier << ", " << cache_bytes;
    }
  }
  EXPECT_EQ(FilesIn(folder / "tier"), std::vector{folder / "tier/LOCK"});
}

TEST(Tier, RedealKeepsEveryRow) {
  const TempFolder folder;
  const Workload work = Large(8);
  {
    TableSet tables(kNoLimit, 1, TierIn(folder / "tier"));
    Snapshots snapshots({folder / "one/server_0"}, {}, tables);
    work.Run(tables, 0, 15);
    Save(snapshots, 15);
  }
  GatheredSnapshot(folder / "one").Redeal(2, folder / "two");
  EXPECT_EQ(FileSystem().List(folder / "two"), (std::vector<std::string>{"server_0", "server_1"}));
  for (ShardId shard{0, 2}; shard.index < 2; ++shard.index) {
    TableSet tables(kNoLimit, 1, TierIn(folder / "tier"));
    Snapshots snapshots({ServerFolder(folder / "two", shard.index)}, shard, tables);
    ASSERT_EQ(Restore(snapshots, 15), std::nullopt);
    EXPECT_EQ(work.Probe(tables, shard), work.Expected(15, shard));
  }
}

TEST(Tier, ASnapshotSharesTheFilesOfColdRowsButHasNoErasedRow) {
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder / "tier"));
  Snapshots snapshots({folder / "s"}, {}, tables);
  Fill(tables, 20'000);
  const Keys secret = {123};
  const std::string bytes(AsBytes(RowsOf(secret)));
  const auto has_secret = [&](const char* snapshot) {
    return std::ranges::any_of(FilesIn(folder / snapshot), [&](const Path& file) {
      return folder.Read(file).find(bytes) != std::string::npos;
    });
  };
  // By the second, merging has ended.
  for (const uint64_t step : {0, 1}) Save(snapshots, step);
  EXPECT_TRUE(has_secret("s/step_1"));
  EXPECT_LE(fs::file_size(folder / "s/step_1/layer_0.sst"), kCacheBytes + 100'000);
  for (const Path& file : FilesIn(folder / "tier", ".sst"))
    EXPECT_GT(fs::hard_link_count(file), 1) << file;

  // A few keys are sought in the files, and after many all files are rewritten.
  for (const size_t erased : {1, 5000}) {
    ASSERT_EQ(Restore(snapshots, 1), std::nullopt);
    dynamic_cast<SparseTable&>(tables.Find(HashBytes("t"))).Erase(Range(secret[0], erased));
    Save(snapshots, 2);
    EXPECT_FALSE(has_secret("s/step_2"));
    ASSERT_EQ(Restore(snapshots, 2), std::nullopt);
    EXPECT_EQ(tables.Find(HashBytes("t")).rows(), 20'000 - erased);
  }
}

TEST(Tier, ADamagedFileIsAnErrorAndNeverAFreshRow) {
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder / "tier"));
  Snapshots snapshots({folder / "s"}, {}, tables);
  const Table& table = Fill(tables, 20'000);
  // By the second, merging has ended, and the snapshot's files are the tier's.
  for (const uint64_t step : {1, 2}) Save(snapshots, step);
  for (const Path& file : FilesIn(folder / "s/step_2", "cold_")) FlipAByte(file, 5000);
  size_t errors = 0;
  for (Key first = 0; first < 20'000; first += 50) {
    const Keys keys = Range(first, 50);
    const auto damage = DamageMetBy([&] { EXPECT_EQ(Pull(table, keys), RowsOf(keys)); });
    if (!damage) continue;
    EXPECT_THAT(*damage, HasSubstr(".sst is damaged"));
    EXPECT_THROW(tables.Find(HashBytes("t")).Apply({keys}, RowsOf(keys).data(), Action::kAdd),
                 DamageError);
    ++errors;
  }
  EXPECT_GT(errors, 0);
  EXPECT_THROW(HashOfScan(table, 1000), DamageError);
  snapshots.StartSave({.step = 3});
  snapshots.Finish();
  EXPECT_THAT(snapshots.TakeFailure(), testing::Optional(HasSubstr("is damaged")));
  EXPECT_THAT(Restore(snapshots, 2), testing::Optional(HasSubstr("is damaged")));
}

TEST(Tier, NoDamagedFileOfASnapshotPassesForWhole) {
  const TempFolder folder;
  {
    TableSet tables(kNoLimit, 1, TierIn(folder / "tier"));
    Snapshots snapshots({folder / "s"}, {}, tables);
    Fill(tables, 10'000);
    Save(snapshots, 1);
  }
  const std::vector<Path> cold_files = FilesIn(folder / "s", "cold_");
  ASSERT_FALSE(cold_files.empty());
  for (const Path& file : cold_files) {
    FlipAByte(file, 100);
    for (const bool has_tier : {true, false}) {
      TableSet tables(kNoLimit, 1, has_tier ? TierIn(folder / "tier") : nullptr);
      Snapshots snapshots({folder / "s"}, {}, tables);
      EXPECT_THAT(Restore(snapshots, 1), testing::Optional(HasSubstr("is damaged"))) << file;
    }
    FlipAByte(file, 100);
  }
}

TEST(Tier, RowsThatAreUsedOnceDriveOutNoneThatAreReused) {
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder.path(), 1'000'000));
  const Table& hot = Fill(tables, 2000, "hot");
  const Keys favourites = Range(0, 2000);
  for (int use = 0; use < 2; ++use) Pull(hot, favourites);
  const Table& other = Fill(tables, 60'000, "other");
  for (Key first = 0; first < 60'000; first += 500) Pull(other, Range(first, 500));
  HashOfScan(other, 1000);
  EXPECT_EQ(Pull(hot, favourites), RowsOf(favourites));
  EXPECT_EQ(CountsOf(hot).misses, 0);
  EXPECT_GT(CountsOf(other).misses, 40'000);
}

TEST(Tier, KeysThatNeverExistedRarelyCostARead) {
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder.path()));
  const Table& table = Fill(tables, 200'000);
  const uint64_t before = CountsOf(table).reads;
  Pull(table, Range(1'000'000, 20'000));
  EXPECT_LT(CountsOf(table).reads - before, 20'000 / 20);
}

TEST(Tier, ATableGivesUpMemoryWhenOthersNeedIt) {
  constexpr uint64_t kBytes = 12'000'000;
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder.path(), kBytes));
  Snapshots snapshots({folder / "s"}, {}, tables);
  Fill(tables, 150'000, "a");
  // Rows move in memory while this has yet to copy them.
  snapshots.StartSave({.step = 1});
  for (const char* name : {"b", "c"}) Fill(tables, 150'000, name);
  uint64_t bytes = 0;
  for (const auto& [id, table] : tables.all()) bytes += table->bytes();
  EXPECT_LT(bytes, kBytes * 5 / 4);
  snapshots.Finish();
  TableSet plain(kNoLimit);
  const uint64_t expected = HashOfScan(Fill(plain, 150'000, "a"), 5000);
  EXPECT_EQ(HashOfScan(tables.Find(HashBytes("a")), 5000), expected);
  ASSERT_EQ(Restore(snapshots, 1), std::nullopt);
  EXPECT_EQ(HashOfScan(tables.Find(HashBytes("a")), 5000), expected);
}

TEST(Tier, RewritingKeepsTheDiskNearTheSizeOfTheRows) {
  constexpr size_t kRows = 10'000;
  constexpr uint32_t kWide = 256;
  const TempFolder folder;
  TableSet tables(kNoLimit, 1, TierIn(folder.path()));
  Table& table = tables.Declare({.name = "t", .width = kWide}, {});
  const Floats ones(size_t{100} * kWide, 1);
  uint64_t most = 0;
  for (Key first = 0; first < 5 * kRows; first += 100) {
    table.Apply({Range(first % kRows, 100)}, ones.data(), Action::kAdd);
    most = std::max(most, CountsOf(table).disk_bytes);
  }
  EXPECT_LT(most, kRows * RowBytes(table.spec()) * 5 / 2);
  EXPECT_THAT(Pull(table, Range(5000, 100)), testing::Each(5));
}

TEST(Tier, RefusesAFolderInUseAndRemovesOnlyItsOwnFiles) {
  const TempFolder folder;
  folder.Write("notes.txt", "mine");
  folder.Write("rowhouse_rows_7.sst", "left by a process that was killed");
  const std::unique_ptr<Tier> first = TierIn(folder.path());
  EXPECT_EQ(FileSystem().List(folder.path()), (std::vector<std::string>{"LOCK", "notes.txt"}));
  EXPECT_THAT(ErrorOf([&] { TierIn(folder.path()); }), HasSubstr("in use by another process"));
  EXPECT_THAT(ErrorOf([&] { TableSet(1000, 1, TierIn(folder / "other")); }),
              HasSubstr("cache_gb is over"));
}

// format_4 has 1,000 rows of which most are cold, and key 5 erased. Never write it anew.
TEST(Tier, TheStoredSampleStillOpens) {
  const TempFolder folder;
  fs::copy("tests/ps/disk/format_4", folder / "step_1");
  for (const bool has_tier : {true, false}) {
    TableSet tables(kNoLimit, 1, has_tier ? TierIn(folder / "tier") : nullptr);
    Snapshots snapshots({folder.path()}, {}, tables);
    ASSERT_EQ(Restore(snapshots, 1), std::nullopt);
    Keys expected = Range(0, 1000);
    expected[5] = 0;
    EXPECT_EQ(Pull(tables.Find(HashBytes("t")), Range(0, 1000)), RowsOf(expected));
  }
}

}  // namespace
}  // namespace rowhouse
