// Trouble that is not damage: it must stop a restore, and leave every snapshot as it was.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ps/disk/file_system.h"
#include "ps/snapshot/snapshots.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/errors.h"
#include "tests/support/faulty_disk.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Trouble : public testing::Test {
 protected:
  Trouble() {
    TableSet tables(kNoLimit);
    Snapshots snapshots(options_, {}, tables);
    for (const uint64_t step : {10, 20}) {
      work_.Run(tables, step - 10, step);
      snapshots.StartSave({.step = step});
      snapshots.Finish();
    }
  }

  // The error of a process that restores the newest snapshot. It must find no damage.
  std::string Start(uint64_t memory = kNoLimit) {
    const std::vector<Path> files = disk_.Files("/job");
    TableSet tables(memory);
    const std::string error = ErrorOf<Error>([&] {
      Snapshots snapshots(options_, {}, tables);
      snapshots.StartRestore(20);
      snapshots.Finish();
      EXPECT_THAT(snapshots.damage(), IsEmpty());
      EXPECT_EQ(work_.Probe(tables), work_.Expected(20));
    });
    EXPECT_EQ(tables.all().empty(), error != "no error");
    EXPECT_EQ(disk_.Files("/job"), files);
    return error;
  }

  const Workload work_{.keys = 100, .batch = 10};
  FaultyDisk disk_{0};
  const SnapshotOptions options_{"/job", false, disk_.env()};
};

TEST_F(Trouble, TooLittleMemoryStopsTheRestore) {
  EXPECT_THAT(Start(/*memory=*/4000),
              HasSubstr("step_20 cannot be restored, and nothing was deleted"));
  EXPECT_EQ(Start(), "no error");
}

TEST_F(Trouble, AReadThatFailsAtAnyPointStopsIt) {
  for (const int error : {EIO, EMFILE, ENOMEM, ESTALE}) {
    for (uint64_t reads = 0;; ++reads) {
      disk_.FailReadAfter(reads, error);
      const std::string text = Start();
      if (disk_.read_will_fail()) {
        EXPECT_GT(reads, 20);
        break;
      }
      EXPECT_THAT(text, HasSubstr(std::generic_category().message(error))) << "read " << reads;
    }
  }
}

TEST_F(Trouble, AFileOrFolderThatMayNotBeReadStopsIt) {
  for (const char* path : {"step_20", "step_20/label.sst", "step_20/layer_0.sst", "step_10/"}) {
    disk_.Forbid(Path("/job") / path);
    EXPECT_THAT(Start(), HasSubstr("Permission denied")) << path;
  }
}

TEST_F(Trouble, ARenamedSnapshotIsNotDamaged) {
  FileSystem(disk_.env()).Rename("/job/step_10", "/job/step_11");
  EXPECT_THAT(Start(), HasSubstr("holds step 10; name it step_10"));
}

TEST_F(Trouble, OnlyALockThatIsHeldMeansInUse) {
  for (const int held : {EAGAIN, EACCES}) {
    disk_.FailLocksWith(held);
    EXPECT_THAT(Start(), HasSubstr("in use by another process"));
  }
  disk_.FailLocksWith(ENOSYS);
  EXPECT_THAT(Start(), HasSubstr("cannot lock /job/LOCK: Function not implemented"));
}

TEST_F(Trouble, AFileSystemThatCannotSyncFoldersIsTolerated) {
  disk_.FailFolderSyncsWith(EINVAL);
  EXPECT_EQ(Start(), "no error");
  disk_.FailFolderSyncsWith(EIO);
  EXPECT_THAT(Start(), HasSubstr("cannot sync"));
}

}  // namespace
}  // namespace rowhouse
