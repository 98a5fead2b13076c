#include "ps/snapshot/gathered.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ps/snapshot/snapshots.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Its dense table has three blocks at most.
constexpr Workload kWork{.width = 9};

SnapshotLabel JobLabel(uint64_t step) { return {step, 100 + step, {{"seed", "1"}}, "state"}; }

Path ServerIn(const Path& folder, uint32_t index) {
  return folder / ("server_" + std::to_string(index));
}

void Save(Snapshots& snapshots, const SnapshotLabel& label) {
  snapshots.StartSave(label);
  snapshots.Finish();
  ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);
}

void RunJob(const Path& folder, uint32_t servers) {
  for (ShardId shard{0, servers}; shard.index < servers; ++shard.index) {
    TableSet tables(kNoLimit);
    Snapshots snapshots({ServerIn(folder, shard.index)}, shard, tables);
    uint64_t step = 0;
    for (const uint64_t end : {20, 22, 24}) {
      kWork.Run(tables, std::exchange(step, end), end, shard);
      Save(snapshots, JobLabel(step));
    }
  }
}

TEST(Redeal, GivesWhatAJobOnThatManyServersWouldHave) {
  const TempFolder folder;
  RunJob(folder / "old", 2);
  for (const uint32_t servers : {1, 5}) {
    const Path out = folder / std::to_string(servers);
    GatheredSnapshot(folder / "old").Redeal(servers, out);
    for (ShardId shard{0, servers}; shard.index < servers; ++shard.index) {
      TableSet tables(kNoLimit);
      Snapshots snapshots({ServerIn(out, shard.index)}, shard, tables);
      ASSERT_EQ(snapshots.labels().size(), 1);
      ASSERT_EQ(snapshots.ReadLabel(24), JobLabel(24));
      snapshots.StartRestore(24);
      snapshots.Finish();
      EXPECT_EQ(kWork.Probe(tables, shard), kWork.Expected(24, shard));
    }
  }
}

TEST(Gathered, IsTheNewestThatIsWholeAndTheSameOnEveryServer) {
  const TempFolder folder;
  RunJob(folder.path(), 2);
  const Path layer = "server_1/step_24/layer_1.sst";
  folder.Write(layer, folder.Read(layer).replace(100, 4, "harm"));
  const GatheredSnapshot older(folder.path());
  EXPECT_EQ(older.label(), JobLabel(22));
  EXPECT_THAT(older.damage(), ElementsAre(HasSubstr(layer)));

  TableSet tables(kNoLimit);
  Snapshots second({folder / "server_1"}, {1, 2}, tables);
  SnapshotLabel of_another_attempt = JobLabel(22);
  ++of_another_attempt.id;
  Save(second, of_another_attempt);
  EXPECT_EQ(GatheredSnapshot(folder.path()).label(), JobLabel(20));

  const auto refusal = [&] { return ErrorOf([&] { GatheredSnapshot{folder.path()}; }); };
  fs::remove(folder / "server_0/step_20/label.sst");
  EXPECT_THAT(refusal(), HasSubstr("no snapshot is whole on all of the 2 servers"));
  fs::rename(folder / "server_1", folder / "elsewhere");
  EXPECT_THAT(refusal(), HasSubstr("server_1; gather"));
  fs::copy(folder / "server_0", folder / "server_1", fs::copy_options::recursive);
  EXPECT_THAT(refusal(), HasSubstr("is of server 0 of 2"));
}

TEST(Gathered, KeepsTheAgesOfRowsFromStandaloneServersAtDifferentSteps) {
  const TempFolder folder;
  const TableSpec spec{.name = "aging", .retention = {.max_age = 3}};
  for (ShardId shard{0, 2}; shard.index < 2; ++shard.index) {
    TableSet tables(kNoLimit);
    Table& table = tables.Declare(spec, {});
    table.set_clock({uint64_t{1000} * shard.index, uint64_t{1000} * shard.index});
    Key key = 0;
    while (ShardOfKey(key, 2) != shard.index) ++key;
    table.Apply({{&key, 1}}, std::array{1.0F}.data(), Action::kAssign);
    table.FinishStep();
    Snapshots snapshots({ServerIn(folder.path(), shard.index)}, shard, tables);
    Save(snapshots, {.step = table.step(), .id = shard.index, .state = "clients"});
  }
  const GatheredSnapshot gathered(folder.path());
  EXPECT_EQ(gathered.label().step, 1001);
  EXPECT_EQ(gathered.label().state, "");
  TableSet tables(kNoLimit);
  gathered.Load({}, tables);
  Table& table = tables.Find(IdOf(spec));
  for (const uint64_t rows : {2, 2, 0}) {
    table.FinishStep();
    EXPECT_EQ(table.rows(), rows);
  }
}

}  // namespace
}  // namespace rowhouse
