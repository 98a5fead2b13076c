#include "tools/launch/supervisor.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "ps/base/interrupt.h"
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
                  .program = "/bin/sh",
                  .restartable = i >= first_restartable_};
    }
    return Supervise(specs, supervision_);
  }

  template <typename Kind>
  std::string Failure(const std::vector<std::string>& scripts) {
    return ErrorOf<Kind>([&] { Run(scripts); });
  }

  // A script that waits until the process whose id is in the file "pid" has gone.
  const std::string after_peer_ = "until [ -s pid ] && ! kill -0 $(cat pid) 2>&-; do :; done; ";
  TempFolder folder_;
  size_t first_restartable_ = SIZE_MAX;
  Supervision supervision_;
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

class RestartTest : public SupervisorTest {
 protected:
  RestartTest() {
    first_restartable_ = 0;
    supervision_ = {.max_restarts = 3, .coordinator = 0};
  }

  // For a process of its own, since a signal that was noted stays so.
  [[noreturn]] void RunAndExit(const std::vector<std::string>& scripts) {
    CatchInterrupts();
    std::fputs(Failure<Interrupted>(scripts).c_str(), stderr);
    _exit(0);
  }

  // A script that notes which signal ends it, once it is ready for them.
  static std::string NotesSignals(const std::string& name) {
    return "trap 'echo INT >" + name + "; exit 1' INT; trap 'echo TERM >" + name +
           "; exit 1' TERM; touch " + name + "; ";
  }

  const std::string idle_ = "while :; do sleep 0.02; done";
  const std::string counted_ = "echo $$ >>runs; ";
  size_t Runs() const { return std::ranges::count(folder_.Read("runs"), '\n'); }
};

TEST_F(RestartTest, AKilledChildRunsAgainAndEachProcessIsLogged) {
  testing::internal::CaptureStderr();
  Run({"until [ -e done ]; do sleep 0.02; done",
       counted_ + "[ $(wc -l <runs) = 3 ] || kill -9 $$; echo $$ >done"});
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_EQ(Runs(), 3U);
  EXPECT_THAT(log, testing::HasSubstr("second was ended by signal 9 (Killed); restart 2 of 3"));
  EXPECT_THAT(log, testing::HasSubstr("second is process " + folder_.Read("done")));
}

TEST_F(RestartTest, TheLimitIsForTheWholeJob) {
  testing::internal::CaptureStderr();
  EXPECT_THAT(Failure<Error>({"kill -9 $$", "kill -9 $$"}),
              testing::EndsWith("signal 9 (Killed), and --max_restarts=3 is used up"));
  // The last to start may be stopped before its script has run, so only the log knows of it.
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("[^;]* is process [0-9]+\n"
                                    "([^\n]*; restart [1-3] of 3\n[^\n]* is process [0-9]+\n){3}"));
}

TEST_F(RestartTest, AnExitStatusOrTheDeathOfAnIndispensableChildEndsTheJob) {
  EXPECT_EQ(Failure<Error>({counted_ + "echo 'rowhouse: disk full' >&2; exit 1"}),
            "first: disk full");
  first_restartable_ = 1;
  EXPECT_EQ(Failure<Error>({counted_ + "kill -9 $$", "exec sleep 1000"}),
            "first was ended by signal 9 (Killed)");
  EXPECT_EQ(Runs(), 2U);
}

TEST_F(RestartTest, AfterOneSuccessNothingIsRestartedOrAwaitedForLong) {
  Run({"echo $$ >pid", after_peer_ + counted_ + "kill -9 $$",
       after_peer_ + "echo $$ >straggler; exec sleep 1000"});
  EXPECT_EQ(Runs(), 1U);
  EXPECT_NE(kill(std::stoi(folder_.Read("straggler")), 0), 0);
}

TEST_F(RestartTest, SigtermGoesToTheCoordinatorAloneWhoseSnapshotIsAwaited) {
  // It takes longer than any other child is given.
  const std::string snapshot =
      "sleep 4; echo $$ >pid; echo rowhouse: stopped at step 7 >&2; exit 1";
  EXPECT_EXIT(RunAndExit({"trap '" + snapshot +
                              "' TERM; until [ -e peer ]; do :; done; kill $PPID; " + idle_,
                          NotesSignals("peer") + "until [ -s pid ]; do sleep 0.02; done; exit 1"}),
              testing::ExitedWithCode(0), "first: stopped at step 7\ninterrupted$");
  EXPECT_EQ(folder_.Read("peer"), "");
}

TEST_F(RestartTest, ADeathEndsTheWaitForTheSnapshot) {
  EXPECT_EXIT(RunAndExit({"trap 'touch asked' TERM; kill $PPID; " + idle_,
                          counted_ + "until [ -e asked ]; do sleep 0.02; done; kill -9 $$"}),
              testing::ExitedWithCode(0), "interrupted$");
  EXPECT_EQ(Runs(), 1U);
}

TEST_F(RestartTest, CtrlCAsksForNoSnapshot) {
  EXPECT_EXIT(RunAndExit({NotesSignals("coordinator") + "kill -INT $PPID; " + idle_}),
              testing::ExitedWithCode(0), "interrupted$");
  EXPECT_EQ(folder_.Read("coordinator"), "INT\n");
}

}  // namespace
}  // namespace rowhouse
