// format_1 is a snapshot as the first release wrote it. Never write it anew.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rocksdb/db.h>

#include "ps/snapshot/contents.h"
#include "ps/snapshot/snapshots.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using Keys = std::vector<Key>;
using Values = std::vector<float>;

constexpr const char* kSample = "tests/ps/snapshot/format_1";

Values Pull(const Table& table, const Selection& rows) {
  Values values(rows.size() * table.spec().width);
  table.Read(rows, values.data());
  return values;
}

TEST(SnapshotFormat, TheFirstStillOpens) {
  const TempFolder folder;
  fs::copy(kSample, folder / "step_4");
  TableSet tables(kNoLimit);
  Snapshots snapshots({folder.path()}, {}, tables);
  ASSERT_EQ(snapshots.labels().size(), 1);
  ASSERT_EQ(snapshots.ReadLabel(4), (SnapshotLabel{4, 77, {{"seed", "1"}}, "state", "", 1}));
  snapshots.StartRestore(4);
  snapshots.Finish();
  ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);

  EXPECT_THAT(Pull(tables.Find(HashBytes("halves")), {Keys{5}}), ElementsAre(0.5, 1.5, -2));

  // Its momentum of 0.5 carries on.
  Table& dense = tables.Find(HashBytes("dense"));
  dense.Apply({.range = {0, 1}}, Values(2).data(), Action::kOptimize);
  EXPECT_THAT(Pull(dense, {.range = {0, 2}}), ElementsAre(-1.5, -3, -3, -4));

  // Key 1 was evicted between the layers, key 9 was pushed once, and key 2 is next to be too old.
  Table& sparse = tables.Find(HashBytes("sparse"));
  const Keys keys = {1, 2, 9, UINT64_MAX};
  EXPECT_THAT(Pull(sparse, {keys}), ElementsAre(0, 0, 1, 0, 0, 0, 7, 8));
  sparse.Apply({Keys{9}}, Values(2, 1).data(), Action::kOptimize);
  sparse.FinishStep();
  EXPECT_THAT(Pull(sparse, {keys}), ElementsAre(0, 0, 0, 0, -1, -1, 7, 8));
}

// In format 1 such a table had the one stamp that a table with only a max_age has.
TEST(SnapshotFormat, TheFirstGivesATableThatEvictsInBothWaysItsSecondStamp) {
  const TempFolder folder;
  fs::copy(kSample, folder / "step_4");
  Contents contents = ReadContents(FileSystem(), folder / "step_4");
  for (SavedTable& table : contents.tables) {
    if (table.spec.name != "sparse") continue;
    table.spec.retention.memory_budget = 1 << 20;
    table.spec.retention.evict_when_full = true;
  }
  fs::remove(folder / "step_4" / kLabelFile);
  WriteContents(FileSystem(), folder / "step_4", contents);

  TableSet tables(kNoLimit);
  Snapshots snapshots({folder.path()}, {}, tables);
  snapshots.StartRestore(4);
  snapshots.Finish();
  snapshots.StartSave({.step = 5});
  snapshots.Finish();
  snapshots.StartRestore(5);
  snapshots.Finish();
  ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);
  Table& sparse = tables.Find(HashBytes("sparse"));
  const Keys keys = {2, UINT64_MAX};
  EXPECT_THAT(Pull(sparse, {keys}), ElementsAre(1, 0, 7, 8));
  sparse.FinishStep();
  EXPECT_THAT(Pull(sparse, {keys}), ElementsAre(0, 0, 7, 8));
}

TEST(SnapshotFormat, RocksDbIngestsASnapshotAsItIs) {
  const TempFolder folder;
  rocksdb::Options options;
  options.create_if_missing = true;
  std::unique_ptr<rocksdb::DB> database;
#if ROCKSDB_MAJOR >= 10
  ASSERT_TRUE(rocksdb::DB::Open(options, folder / "db", &database).ok());
#else
  rocksdb::DB* opened = nullptr;
  ASSERT_TRUE(rocksdb::DB::Open(options, folder / "db", &opened).ok());
  database.reset(opened);
#endif
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(kSample)) files.push_back(entry.path());
  ASSERT_EQ(database->IngestExternalFile(files, {}).ToString(), "OK");
  std::string name;
  EXPECT_TRUE(database->Get({}, "job/0/name", &name).ok());
  EXPECT_EQ(name, "seed");
}

}  // namespace
}  // namespace rowhouse
