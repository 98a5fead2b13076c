// SIGKILL changes no byte of the model. tools/soak.sh runs more seeds, by ROWHOUSE_KILLS.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "tests/cluster/durable_job.h"

namespace rowhouse {
namespace {

using std::chrono::microseconds;
using testing::HasSubstr;

int SyncRuns() {
  const char* runs = std::getenv("ROWHOUSE_KILLS");
  return runs != nullptr ? std::stoi(runs) : 12;
}

// Unlike Eventually it never sleeps, for moments that pass within a millisecond.
void SpinUntil(const DurableJob& job, const std::function<bool()>& condition) {
  const Time end = SystemClock().Now() + kTestDeadline;
  while (!condition()) {
    if (SystemClock().Now() > end) Fail("the moment for a kill never came\n{}", job.Log());
    std::this_thread::yield();
  }
}

// The server stands still, with a snapshot half written, while the victim is killed. A machine
// too busy to show that moment before the job is held gets a kill all the same.
void KillDuringSnapshot(DurableJob& job, Member victim) {
  const auto server = static_cast<Member>(victim % 2);
  const pid_t pid = job.Pid(server);
  const Path staged =
      job.folder() / fmt::format("snapshots/server_{}/.unfinished/snapshot", victim % 2);
  const auto ripe = [&] { return exists(staged) || job.Held(); };
  const Path state = fmt::format("/proc/{}/stat", pid);
  for (;; kill(pid, SIGCONT)) {
    SpinUntil(job, ripe);
    kill(pid, SIGSTOP);
    SpinUntil(job, [&] { return ReadFile(state, SIZE_MAX).find(") T ") != std::string::npos; });
    if (ripe()) break;
  }
  job.KillAndRestart(victim);
  if (victim != server) kill(pid, SIGCONT);
}

// The second kill comes within moments of a trainer's hearing of the first.
void KillTwice(DurableJob& job, Member victim, Random& random) {
  job.KillAndRestart(victim);
  SpinUntil(job, [&] {
    if (job.Held()) job.Release();
    return job.Log().find(" back to a snapshot") != std::string::npos;
  });
  std::this_thread::sleep_for(microseconds(random.Below(3000)));
  job.KillAndRestart(static_cast<Member>(random.Below(kMembers)));
}

// The most steps that a rollback undid.
int LongestReplay(const std::vector<int>& steps) {
  int longest = 0;
  for (size_t i = 1; i < steps.size(); ++i)
    longest = std::max(longest, steps[i - 1] + 1 - steps[i]);
  return longest;
}

// Any 24 seeds in a row hold every victim, kind of moment and way to restart.
void ExpectSameBytesAfterKill(int seed, const Flags& flags) {
  Random random(seed);
  const auto victim = static_cast<Member>(seed % kMembers);
  DurableJob job((seed + seed / 4) % 2 == 0 ? kByHand : kByLaunch, flags);
  const std::string& unbroken = job.UnbrokenWeights();
  job.Start();
  job.AwaitStep(static_cast<int>(random.Below(DurableJob::kSteps / 2)));
  std::this_thread::sleep_for(microseconds(random.Below(2000)));
  if (seed % 3 == 0) job.KillAndRestart(victim);
  if (seed % 3 == 1) KillDuringSnapshot(job, victim);
  if (seed % 3 == 2) KillTwice(job, victim, random);
  ASSERT_LT(job.Steps().back(), DurableJob::kSteps - 1) << "the kill came after the last step";

  job.AwaitEnd();
  EXPECT_THAT(job.Log(), HasSubstr("resuming from the snapshot of step"));
  EXPECT_LE(LongestReplay(job.Steps()), 2 * DurableJob::kSnapshotSteps) << job.Log();
  EXPECT_TRUE(job.Weights() == unbroken) << job.Log();
}

class SyncKill : public testing::TestWithParam<int> {};
class GeoKill : public testing::TestWithParam<int> {};

TEST_P(SyncKill, ChangesNoByte) { ExpectSameBytesAfterKill(GetParam(), {}); }

TEST_P(GeoKill, ChangesNoByte) {
  ExpectSameBytesAfterKill(GetParam(), {"--strategy=geo", "--local_steps=2"});
}

INSTANTIATE_TEST_SUITE_P(Seed, SyncKill, testing::Range(0, SyncRuns()));
INSTANTIATE_TEST_SUITE_P(Seed, GeoKill, testing::Range(0, 4));

}  // namespace
}  // namespace rowhouse
