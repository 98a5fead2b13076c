#include "ps/snapshot/snapshots.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <set>

#include "ps/base/random.h"
#include "ps/snapshot/contents.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/errors.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using Steps = std::vector<uint64_t>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

// Tables that take a workload's steps, and their snapshots.
struct Process {
  explicit Process(const SnapshotOptions& options, Workload workload = {})
      : work(workload), snapshots(options, {}, tables) {}

  void RunTo(uint64_t end) { work.Run(tables, std::exchange(step, end), end); }

  std::optional<std::string> SaveAt(uint64_t end) {
    RunTo(end);
    snapshots.StartSave({.step = step});
    snapshots.Finish();
    return snapshots.TakeFailure();
  }

  std::optional<std::string> Restore(uint64_t saved) {
    snapshots.StartRestore(step = saved);
    snapshots.Finish();
    return snapshots.TakeFailure();
  }

  Steps Saved() const {
    Steps steps;
    for (const SnapshotLabel& label : snapshots.labels()) steps.push_back(label.step);
    return steps;
  }

  void ExpectAllRight() {
    for (const uint64_t saved : Saved()) {
      ASSERT_EQ(Restore(saved), std::nullopt);
      EXPECT_EQ(work.Probe(tables), work.Expected(saved)) << "at step " << saved;
    }
  }

  Workload work;
  uint64_t step = 0;
  TableSet tables{kNoLimit};
  Snapshots snapshots;
};

SnapshotOptions On(FaultyDisk& disk) { return {"/job/server_0", false, disk.env()}; }

std::set<ino_t> Inodes(const Path& folder) {
  std::set<ino_t> inodes;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    struct stat status {};
    EXPECT_EQ(stat(entry.path().c_str(), &status), 0);
    inodes.insert(status.st_ino);
  }
  return inodes;
}

// Steps, slices of work, saves, deletions and rollbacks, in an order that the seed chooses.
void ActAtRandom(Process& process, int moves) {
  Random random(process.work.seed);
  Snapshots& snapshots = process.snapshots;
  for (int move = 0; move < moves; ++move) {
    const uint64_t dice = random.Below(20);
    const Steps saved = process.Saved();
    if (dice < 6) {
      process.RunTo(process.step + 1);
    } else if (snapshots.busy()) {
      for (uint64_t slices = random.Below(6); slices > 0; --slices) snapshots.Work();
    } else if (dice < 18 || saved.size() < 2) {
      snapshots.StartSave({.step = process.step});
    } else if (dice == 18) {
      snapshots.Keep(std::span(saved).first(saved.size() - 1));
    } else {
      ASSERT_EQ(process.Restore(saved[random.Below(2)]), std::nullopt);
    }
    ASSERT_EQ(snapshots.TakeFailure(), std::nullopt);
  }
  snapshots.Finish();
  ASSERT_THAT(process.Saved(), testing::Not(IsEmpty()));
}

TEST(Snapshots, HoldTheTablesAsTheyWereWhileTrainingGoesOn) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    FaultyDisk disk(seed);
    Process process(On(disk), {.seed = seed});
    ActAtRandom(process, 150);
    process.ExpectAllRight();
  }
}

TEST(Snapshots, HoldTablesOfManyChunksAsTheyWereOnARealDisk) {
  const TempFolder folder;
  Process process({folder.path()}, {.width = 250, .keys = 6000, .batch = 1000});
  for (const uint64_t step : {6, 20}) {
    process.RunTo(step);
    process.snapshots.StartSave({.step = step});
    for (int i = 0; i < 12; ++i) {
      process.snapshots.Work();
      process.RunTo(process.step + 1);
    }
    process.snapshots.Finish();
  }
  EXPECT_THAT(process.Saved(), ElementsAre(20, 6));
  process.ExpectAllRight();
}

TEST(Snapshots, MakeAPushWaitForTheDiskRatherThanQueueAWholeTable) {
  FaultyDisk disk(0);
  Process process(On(disk));
  const TableSpec spec{"big", TableKind::kDense, 10'000, 1000};
  const Selection all{.range = {0, spec.rows}};
  Table& table = process.tables.Declare(spec, all.range);
  process.snapshots.StartSave({});
  EXPECT_THAT(disk.Files("/job"), IsEmpty());
  table.Apply(all, std::vector<float>(spec.rows * spec.width, 1).data(), Action::kAssign);
  EXPECT_GT(disk.Bytes(disk.Files("/job").at(0)).size(), 1 << 20);
}

TEST(Snapshots, KeepTheirLabelsForTheNextProcess) {
  FaultyDisk disk(0);
  const SnapshotLabel label{
      7, UINT64_MAX, {{"z", ""}, {"a", "b\n"}}, std::string(3 << 20, '\0'), "more"};
  {
    Process first(On(disk));
    first.SaveAt(0);
    first.snapshots.StartSave({.step = 7, .id = 1});
    first.snapshots.Finish();
    first.snapshots.StartSave(label);
    first.snapshots.Finish();
  }
  Process second(On(disk));
  EXPECT_THAT(second.snapshots.labels(),
              ElementsAre(SnapshotLabel{7, UINT64_MAX, label.job}, SnapshotLabel{}));
  EXPECT_TRUE(second.snapshots.ReadLabel(7) == label);
  second.RunTo(3);
  EXPECT_EQ(second.Restore(0), std::nullopt);
  EXPECT_THAT(second.tables.all(), IsEmpty());
}

TEST(Snapshots, WriteOnlyChangesUntilTheyAddUpToAFullSave) {
  FaultyDisk disk(0);
  Process process(On(disk));
  const auto layers = [&](uint64_t step) {
    EXPECT_EQ(process.SaveAt(step), std::nullopt);
    return ReadContents(FileSystem(disk.env()), "/job/server_0/step_" + std::to_string(step))
        .layers;
  };
  ASSERT_EQ(layers(50).size(), 1);
  const std::vector<SavedLayer> two = layers(51);
  ASSERT_EQ(two.size(), 2);
  EXPECT_LT(two[1].bytes, two[0].bytes / 3);
  uint64_t step = 52;
  while (step < 70 && layers(step).size() > 1) ++step;
  EXPECT_THAT(step, testing::AllOf(testing::Gt(53), testing::Lt(70)));
  process.ExpectAllRight();
}

TEST(Snapshots, AreFullAfterTooManyErasuresToList) {
  FaultyDisk disk(0);
  Process process(On(disk), {.keys = 100'000, .batch = 3000});
  process.SaveAt(5);
  process.SaveAt(20);
  EXPECT_EQ(disk.Files("/job/server_0/step_20").size(), 2);
  process.ExpectAllRight();
}

TEST(Snapshots, ShareNoFileWithTheOneKeptBefore) {
  const TempFolder folder;
  const auto shared = [&](const char* a, const char* b) {
    const std::set<ino_t> others = Inodes(folder.path() / b);
    return std::ranges::count_if(Inodes(folder.path() / a),
                                 [&](ino_t inode) { return others.contains(inode); });
  };
  {
    Process process({folder.path()});
    for (const uint64_t step : {50, 51, 52}) process.SaveAt(step);
    EXPECT_EQ(shared("step_50", "step_51"), 0);
    EXPECT_EQ(shared("step_51", "step_52"), 0);
    EXPECT_EQ(shared("step_50", "step_52"), 1);
    process.snapshots.Keep(Steps{51});
    process.SaveAt(53);
    EXPECT_EQ(shared("step_51", "step_53"), 0);
  }
  EXPECT_THAT(FileSystem().List(folder.path()), ElementsAre("LOCK", "step_51", "step_53"));
}

// Whether the newest of three snapshots is refused after the harm. Either way, nothing wrong may
// be restored, and nothing deleted.
bool IsDetected(const std::function<void(FaultyDisk&)>& harm) {
  const Workload small{.keys = 100, .batch = 10};
  FaultyDisk disk(0);
  {
    Process writer(On(disk), small);
    for (const uint64_t step : {20, 21, 22}) writer.SaveAt(step);
  }
  harm(disk);
  const std::vector<Path> files = disk.Files("/job");
  Process reader(On(disk), small);
  const bool detected = reader.Restore(22).has_value();
  if (detected) {
    EXPECT_THAT(reader.tables.all(), IsEmpty());
    EXPECT_THAT(reader.snapshots.damage(), testing::Contains(HasSubstr("step 22 cannot be used")));
  }
  EXPECT_EQ(reader.Saved().front(), detected ? 21 : 22);
  reader.snapshots.Keep(Steps{22, 21, 20});
  EXPECT_EQ(reader.Restore(reader.Saved().front()), std::nullopt);
  EXPECT_EQ(small.Probe(reader.tables), small.Expected(reader.step));
  EXPECT_EQ(disk.Files("/job"), files);
  return detected;
}

TEST(Snapshots, DetectEachDamagedTruncatedOrMissingFile) {
  for (const char* name : {"label.sst", "layer_0.sst", "layer_1.sst", "layer_2.sst"}) {
    SCOPED_TRACE(name);
    const Path file = Path("/job/server_0/step_22") / name;
    EXPECT_TRUE(IsDetected([&](FaultyDisk& disk) { FileSystem(disk.env()).Remove(file); }));
    EXPECT_TRUE(IsDetected([&](FaultyDisk& disk) { disk.Bytes(file).clear(); }));
    EXPECT_TRUE(IsDetected([&](FaultyDisk& disk) { disk.Bytes(file).pop_back(); }));
    for (size_t tenths = 0; tenths <= 10; ++tenths) {
      EXPECT_TRUE(IsDetected([&](FaultyDisk& disk) {
        disk.Bytes(file)[(disk.Bytes(file).size() - 1) * tenths / 10] ^= 1;
      })) << tenths;
    }
    // RocksDB's footer has no checksum, and some of it is padding.
    for (size_t back = 2; back <= 53; ++back) {
      IsDetected([&](FaultyDisk& disk) { *(disk.Bytes(file).end() - back) ^= 0x81; });
    }
  }
}

TEST(Snapshots, DetectAnIntactLayerOfAnotherJob) {
  FaultyDisk disk(0);
  Process process(On(disk));
  Process other({"/other", false, disk.env()});
  const TableSpec spec{"dense", TableKind::kDense, 4, 4};
  process.tables.Declare(spec, {0, 4});
  other.tables.Declare(spec, {0, 4})
      .Apply({.range = {0, 1}}, std::vector<float>(4, 1).data(), Action::kAssign);
  process.SaveAt(0);
  other.SaveAt(0);
  disk.Bytes("/job/server_0/step_0/layer_0.sst") = disk.Bytes("/other/step_0/layer_0.sst");
  EXPECT_THAT(process.Restore(0), Optional(HasSubstr("is not the file that was saved")));
  process.snapshots.Keep({});
  EXPECT_THAT(process.snapshots.damage(), IsEmpty());
  EXPECT_THAT(disk.Files("/job"), IsEmpty());
}

TEST(Snapshots, SurviveAFullDisk) {
  for (uint64_t room = 0;; room += 1 + room / 2) {
    SCOPED_TRACE(room);
    FaultyDisk disk(0);
    Process process(On(disk));
    process.SaveAt(10);
    disk.FillAfter(room);
    const std::optional<std::string> failure = process.SaveAt(11);
    if (!failure) {
      EXPECT_GT(room, 10'000);
      break;
    }
    EXPECT_THAT(*failure, HasSubstr("No space left"));
    EXPECT_EQ(disk.Files("/job"), disk.Files("/job/server_0/step_10"));
    disk.FillAfter(FaultyDisk::kNever);
    EXPECT_EQ(process.SaveAt(12), std::nullopt);
    EXPECT_THAT(process.Saved(), ElementsAre(12, 10));
    process.ExpectAllRight();
  }
}

// Saves, replaces and deletes until the power fails. Returns the last save that was said to be
// durable.
std::optional<uint64_t> RunUntilCrash(FaultyDisk& disk, const Workload& work, uint64_t changes) {
  Process process(On(disk), work);
  disk.CutPowerAfter(changes);
  std::optional<uint64_t> durable;
  for (const uint64_t step : {10, 11, 11, 12}) {
    if (process.SaveAt(step)) break;
    durable = step;
    process.snapshots.Keep(Steps{step, step - 1});
  }
  return durable;
}

TEST(Snapshots, AreWholeOrAbsentAfterACrashAtAnyPoint) {
  const Workload small{.keys = 100, .batch = 10};
  for (uint64_t trial = 0, survived = 0; survived == 0; ++trial) {
    SCOPED_TRACE(trial);
    FaultyDisk disk(trial);
    const std::optional<uint64_t> durable = RunUntilCrash(disk, small, trial / 3);
    survived += disk.has_power();
    disk.Crash();
    Process next(On(disk), small);
    ASSERT_THAT(next.snapshots.damage(), IsEmpty());
    if (durable) {
      ASSERT_THAT(next.Saved(), testing::Contains(*durable));
    }
    ASSERT_EQ(next.SaveAt(13), std::nullopt);
    next.ExpectAllRight();
  }
}

TEST(Snapshots, RefuseAFolderThatIsNotTheirsAndLeaveItAlone) {
  const TempFolder folder;
  TableSet tables(kNoLimit);
  const auto refusal = [&](const char* name, ShardId shard) {
    const std::set<ino_t> before = Inodes(folder.path());
    std::string error = ErrorOf([&] { Snapshots({folder.path() / name}, shard, tables); });
    EXPECT_EQ(Inodes(folder.path()), before);
    return error;
  };
  {
    Snapshots holder({folder.path() / "job"}, {1, 2}, tables);
    holder.StartSave({});
    holder.Finish();
    EXPECT_THAT(refusal("job", {1, 2}), HasSubstr("is in use"));
  }
  EXPECT_THAT(refusal("job", {0, 2}), HasSubstr("of server 1, not 0"));
  EXPECT_THAT(refusal("job", {1, 3}), HasSubstr("rowhouse redeal"));

  folder.Write("notes/step_1/plan.txt", "mine");
  EXPECT_THAT(refusal("notes", {}), HasSubstr("step_1 is no snapshot"));
  EXPECT_THAT(refusal("notes/step_1/plan.txt", {}), HasSubstr("cannot make the folder"));

  fs::create_directories(folder.path() / "later/step_1");
  SstWriter label(FileSystem(), folder.path() / "later/step_1/label.sst");
  label.Put("format", std::to_string(kSnapshotFormat + 1));
  label.Finish();
  EXPECT_THAT(refusal("later", {}), HasSubstr("upgrade Rowhouse"));
}

}  // namespace
}  // namespace rowhouse
