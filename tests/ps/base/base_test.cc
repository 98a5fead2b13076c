#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <numeric>
#include <vector>

#include "ps/base/cgroup.h"
#include "ps/base/disk.h"
#include "ps/base/fail.h"
#include "ps/base/floats.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

TEST(Hash, KeepsThePublishedValuesThatFilesDependOn) {
  EXPECT_EQ(Random(0).Next(), 0xE220A8397B1DCDAF);  // SplitMix64's first value
  EXPECT_EQ(HashBytes(""), 0x2D06800538D394C2U);    // XXH3 of nothing
}

TEST(Hash, OfPiecesEqualsThatOfTheWhole) {
  Hasher hasher;
  hasher.Add("row");
  hasher.Add("house");
  EXPECT_EQ(hasher.Value(), HashBytes("rowhouse"));
}

TEST(Random, ShufflePutsAnItemEverywhereEquallyOften) {
  std::vector<int> times_first(4);
  for (uint64_t seed = 0; seed < 4000; ++seed) {
    std::vector<int> items(4);
    std::iota(items.begin(), items.end(), 0);
    Random(seed).Shuffle(items);
    ++times_first[items[0]];
  }
  for (const int times : times_first) EXPECT_NEAR(times, 1000, 100);
}

TEST(Floats, StartOnACacheLineAndKeepTheirValuesAsTheyGrow) {
  std::vector<Floats> arrays;
  for (size_t size = 1; size <= 100; ++size) arrays.emplace_back(size, 1.5F);
  for (Floats& array : arrays) {
    const size_t size = array.size();
    array.resize(3 * size, 2.0F);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % 64, 0U);
    EXPECT_EQ(std::accumulate(array.begin(), array.end(), 0.0), 5.5 * static_cast<double>(size));
  }
}

TEST(Quote, KeepsAMessageShortAndOnOneLine) {
  EXPECT_EQ(Quote("a\nb"), "\"a\\x0ab\"");
  EXPECT_EQ(Quote(std::string(59, 'a') + "é"), "\"" + std::string(59, 'a') + "...\"");
}

TEST(Staged, ReplacesAFullFolderOnlyWhenPublished) {
  const TempFolder folder;
  folder.Write("out/old", "1");
  for (const bool publish : {false, true}) {
    {
      Staged staged(SystemDisk(), folder / "out");
      SystemDisk().MakeFolder(staged.path());
      WriteFile(SystemDisk(), staged.path() / "new", "2");
      if (publish) staged.Publish();
    }
    EXPECT_EQ(exists(folder / "out/old"), !publish);
    EXPECT_EQ(exists(folder / "out/new"), publish);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  }
}

TEST(Staged, SweepsWhatDeadProcessesLeftForItsDestinationAndNothingElse) {
  const TempFolder folder;
  // Linux gives no pid above 2^22.
  const Path abandoned = folder.Write(".a.json.5000000.partial/file", "").parent_path();
  const std::vector<Path> kept = {
      folder.Write(fmt::format(".a.json.{}.partial", getppid()), ""),
      folder.Write(".b.json.5000000.partial", ""), folder.Write(".a.json.mine.partial", ""),
      folder.Write(".a.json..partial", ""), folder.Write(".partial", "")};
  PublishFile(SystemDisk(), folder / "a.json", "1");
  EXPECT_FALSE(exists(abandoned));
  for (const Path& file : kept) EXPECT_TRUE(exists(file)) << file;
}

TEST(Staged, DoesNotListALargeFolderForEachFileButStillSweepsIt) {
  const TempFolder folder;
  for (int i = 0; i < 160; ++i) folder.Write(std::to_string(i), "");
  const Path early = folder.Write(".early.5000000.partial", "");
  CheckWritable(SystemDisk(), folder / "other");
  const Path late = folder.Write(".late.5000000.partial", "");
  CheckWritable(SystemDisk(), folder / "early");
  CheckWritable(SystemDisk(), folder / "late");
  EXPECT_FALSE(exists(early));
  EXPECT_TRUE(exists(late)) << "the folder was listed again at once";
  for (int i = 0; i < 10; ++i) CheckWritable(SystemDisk(), folder / "late");
  EXPECT_FALSE(exists(late));
}

TEST(Staged, NamesTheDestinationInErrors) {
  const TempFolder folder;
  EXPECT_THAT(ErrorOf([&] { CheckWritable(SystemDisk(), folder / "absent/s.json"); }),
              HasSubstr("/absent/s.json: cannot create"));
  const Staged staged(SystemDisk(), folder / "out");
  EXPECT_THAT(ErrorOf([&] { WriteFile(SystemDisk(), staged.path() / "inner", ""); }),
              HasSubstr("/out/inner: cannot create"));
}

[[noreturn]] void RaiseTwiceAndExitWithTheNoted(int signal, sighandler_t inherited = SIG_DFL) {
  std::signal(signal, inherited);
  CatchInterrupts();
  std::raise(signal);
  std::raise(signal);
  _exit(PendingInterrupt());
}

TEST(InterruptDeathTest, OnlyASecondCtrlCEndsAtOnceAndNohupHolds) {
  EXPECT_EXIT(RaiseTwiceAndExitWithTheNoted(SIGINT), testing::KilledBySignal(SIGINT), "");
  EXPECT_EXIT(RaiseTwiceAndExitWithTheNoted(SIGTERM), testing::ExitedWithCode(SIGTERM), "");
  EXPECT_EXIT(RaiseTwiceAndExitWithTheNoted(SIGHUP), testing::ExitedWithCode(SIGHUP), "");
  EXPECT_EXIT(RaiseTwiceAndExitWithTheNoted(SIGHUP, SIG_IGN), testing::ExitedWithCode(0), "");
}

TEST(Cgroup, TheLimitIsTheLeastFromTheTopToThisProcess) {
  const TempFolder root;
  EXPECT_EQ(CgroupMemoryLimit(root.path()), UINT64_MAX);
  root.Write("proc/self/cgroup", "0::/slurm/job:7/task\n");
  root.Write("sys/fs/cgroup/other/memory.max", "1\n");
  root.Write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  root.Write("sys/fs/cgroup/slurm/job:7/memory.max", "5000\n");
  root.Write("sys/fs/cgroup/slurm/job:7/task/memory.max", "max\n");
  EXPECT_EQ(CgroupMemoryLimit(root.path()), 5000);
}

TEST(Cgroup, Version1CountsTooAlsoWhereAContainerSeesOnlyItsOwnGroup) {
  const TempFolder root;
  root.Write("proc/self/cgroup", "5:pids:/other\n4:memory:/docker/abc\n0::/\n");
  root.Write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(CgroupMemoryLimit(root.path()), 7000);
  root.Write("sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(CgroupMemoryLimit(root.path()), 3000);
}

TEST(Disk, NamesAPathThatCannotBeUsed) {
  const TempFolder folder;
  const Path file = folder.Write("file", "12345");
  EXPECT_THAT(ErrorOf([&] { SystemDisk().MakeFolder(file / "below"); }), HasSubstr("file/below"));
  EXPECT_THAT(ErrorOf([&] { ReadFile(folder / "absent", 9); }), HasSubstr("absent: cannot open"));
  EXPECT_THAT(ErrorOf([&] { ReadFile(file, 4); }), HasSubstr("over 4 bytes"));
}

}  // namespace
}  // namespace rowhouse
