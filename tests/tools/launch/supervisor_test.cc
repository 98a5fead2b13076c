#include "tools/launch/supervisor.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

class SupervisorTest : public testing::Test {
 protected:
  // Supervises shell scripts, named "first", "second" and "third", that run in the test's folder.
  double Run(const std::vector<std::string>& scripts) {
    const std::vector<std::string> names = {"first", "second", "third"};
    std::vector<ChildSpec> specs(scripts.size());
    for (size_t i = 0; i < scripts.size(); ++i) {
      specs[i] = {.name = names[i],
                  .arguments = {"-c", "cd \"$0\"; " + scripts[i], folder_.path()},
                  .shares_stdout = i == 0,
                  .program = "/bin/sh"};
    }
    return Supervise(specs);
  }

  template <typename Kind>
  std::string Failure(const std::vector<std::string>& scripts) {
    return ErrorOf<Kind>([&] { Run(scripts); });
  }

  // A script that waits until the process whose id is in the file "pid" has gone.
  const std::string after_peer_ = "until [ -s pid ] && ! kill -0 $(cat pid) 2>&-; do :; done; ";
  TempFolder folder_;
};

TEST_F(SupervisorTest, WaitsForAllAndAddsUpTheirCpuTime) {
  const std::string busy = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; ";
  EXPECT_GT(Run({"true", busy + "echo done >file"}), 0.01);
  EXPECT_EQ(folder_.Read("file"), "done\n");
}

TEST_F(SupervisorTest, SharesOneStdoutAndShowsACommonLogLineOnce) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Run({"echo $$ >pid; echo shown; printf 'common\\nagain\\nagain\\n' >&2",
       after_peer_ + "echo dropped; printf 'common\\nunfinished' >&2"});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "shown\n");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "common\nagain\nagain\nunfinished\n");
}

TEST_F(SupervisorTest, AFailureEndsTheRestEvenIfTheyIgnoreSigterm) {
  EXPECT_EQ(Failure<Error>({"trap '' TERM; echo $$ >pid; exec sleep 1000",
                            "until [ -s pid ]; do :; done; echo 'rowhouse: no luck' >&2; exit 1"}),
            "second: no luck");
  EXPECT_NE(kill(std::stoi(folder_.Read("pid")), 0), 0);
}

TEST_F(SupervisorTest, WrongInputIsTheCauseThoughAPeerExitsFirst) {
  EXPECT_EQ(Failure<InputError>({"echo $$ >pid; echo 'rowhouse: a peer left' >&2; exit 1",
                                 after_peer_ + "echo 'rowhouse: data:3: no tag' >&2; exit 2"}),
            "data:3: no tag");
}

TEST_F(SupervisorTest, AnErrorThatOthersQuoteIsTheCause) {
  EXPECT_EQ(Failure<Error>({"echo $$ >pid; echo 'rowhouse: a peer says: disk full' >&2; exit 1",
                            after_peer_ + "echo 'rowhouse: disk full' >&2; exit 1"}),
            "second: disk full");
}

TEST_F(SupervisorTest, ASilentDeathIsDescribed) {
  EXPECT_EQ(Failure<Error>({"exec sleep 1000", "kill -9 $$"}),
            "second was ended by signal 9 (Killed)");
  EXPECT_EQ(Failure<Error>({"exit 7"}), "first exited with status 7");
}

}  // namespace
}  // namespace rowhouse
