#include "worker/federated/privacy/ledger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <vector>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace {

int locks_to_refuse = 0;

}  // namespace

// Takes the place of the C library's in this program, to play a file system without locks.
extern "C" int flock(int fd, int operation) noexcept {
  if (locks_to_refuse == 0) return static_cast<int>(syscall(SYS_flock, fd, operation));
  --locks_to_refuse;
  errno = ENOLCK;
  return -1;
}

namespace rowhouse {
namespace {

using testing::HasSubstr;
using Spent = std::vector<Spending>;

class LedgerTest : public testing::Test {
 protected:
  Ledger Open(uint64_t job) { return {SystemDisk(), folder_.path() / kName, job}; }

  void TearDown() override { locks_to_refuse = 0; }

  static constexpr const char* kName = "run/privacy_0.json";
  TempFolder folder_;
};

TEST_F(LedgerTest, AddsToAResumedJobAndStartsANewOneAtZero) {
  EXPECT_EQ(Open(UINT64_MAX).Epsilon(1e-5), 0);
  Open(UINT64_MAX).Spend(1.0 / 3, 1.5, 10);
  Ledger resumed = Open(UINT64_MAX);
  EXPECT_EQ(resumed.EpsilonAfter(1.0 / 3, 1.5, 5, 1e-5),
            EpsilonOf(Spent{{1.0 / 3, 1.5, 15}}, 1e-5));
  EXPECT_EQ(resumed.Epsilon(1e-5), EpsilonOf(Spent{{1.0 / 3, 1.5, 10}}, 1e-5));

  Ledger next = Open(2);
  EXPECT_EQ(next.Epsilon(1e-5), 0);
  resumed.Spend(1.0 / 3, 1.5, 5);
  next.Spend(1, 2, 7);
  EXPECT_EQ(next.Epsilon(1e-5), EpsilonOf(Spent{{1, 2, 7}}, 1e-5));
  EXPECT_EQ(Open(3).EpsilonOfAllJobs(1e-5), EpsilonOf(Spent{{1, 2, 7}, {1.0 / 3, 1.5, 15}}, 1e-5));
}

TEST_F(LedgerTest, StaysSmall) {
  Ledger ledger = Open(1);
  for (int round = 0; round < 10; ++round) ledger.Spend(0.01, 1, 500);
  EXPECT_LT(folder_.Read(kName).size(), 250);
  EXPECT_THAT(folder_.Read(kName), HasSubstr(R"("rate": 0.01, "sigma": 1, "steps": 5000)"));
}

TEST_F(LedgerTest, FailsWhereItCannotWrite) {
  Ledger ledger = Open(1);
  folder_.Write("run", "a file in the folder's place");
  EXPECT_THAT(ErrorOf([&] { ledger.Spend(0.1, 1, 1); }), HasSubstr("cannot make the folder"));
}

TEST_F(LedgerTest, StillAddsToItsFileWhereTheFolderCannotBeLocked) {
  Ledger first = Open(1);
  Ledger second = Open(1);
  locks_to_refuse = 3;
  first.Spend(0.1, 2, 10);
  second.Spend(0.1, 2, 5);
  first.MarkIncomplete();
  EXPECT_EQ(locks_to_refuse, 0);
  for (const Ledger& ledger : {first, second, Open(1)})
    EXPECT_EQ(ledger.Epsilon(1e-5), EpsilonOf(Spent{{0.1, 2, 15}}, 1e-5));
  EXPECT_TRUE(Open(1).incomplete());
}

constexpr const char* kSample = "tests/worker/federated/privacy/format_1/privacy_0.json";

TEST_F(LedgerTest, OpensFormat1) {
  EXPECT_NEAR(Ledger(SystemDisk(), kSample, 0xFEDCBA9876543210).Epsilon(1e-5), 7.32911117, 1e-6);
  EXPECT_NEAR(Ledger(SystemDisk(), kSample, 7).Epsilon(1e-5), 0.72422340, 1e-6);
}

TEST_F(LedgerTest, RefusesADamagedFile) {
  const std::string sound = ReadFile(kSample, 1000);
  const auto error_for = [&](const std::string& text) {
    folder_.Write(kName, text);
    return ErrorOf([&] { Open(7); });
  };
  for (size_t i = 0; i + 1 < sound.size(); ++i) {
    EXPECT_THAT(error_for(sound.substr(0, i)), HasSubstr(kName));
    std::string flipped = sound;
    flipped[i] ^= 1;
    EXPECT_THAT(error_for(flipped), HasSubstr(kName)) << flipped;
  }
  EXPECT_THAT(error_for(R"({"format": "rowhouse-privacy-ledger", "version": 2})"),
              HasSubstr("update Rowhouse"));
}

}  // namespace
}  // namespace rowhouse
