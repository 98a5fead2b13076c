// The real servers, clients, snapshots and training loop under seeded bad luck.
//
// SIMULATION_SEEDS=10000 runs that many seeds. SIMULATION_SEED=7 runs that one, and tells its
// story.
#include <glog/logging.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/simulation/job.h"
#include "tests/simulation/standalone.h"
#include "tests/simulation/tables.h"

namespace rowhouse {
namespace {

using Simulation = void (*)(uint64_t seed, Events& events);

constexpr uint64_t kUsualSeeds = 300;

std::optional<uint64_t> NumberIn(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::optional<uint64_t>(std::stoull(text)) : std::nullopt;
}

// Fails for each seed that breaks a promise, and for each of `expected` that no seed brought about.
void RunSeeds(Simulation simulate, std::vector<std::string> expected) {
  const std::optional<uint64_t> only = NumberIn("SIMULATION_SEED");
  const uint64_t count = only ? 1 : NumberIn("SIMULATION_SEEDS").value_or(kUsualSeeds);
  FLAGS_minloglevel = only ? google::GLOG_INFO : google::GLOG_ERROR;
  FLAGS_v = only ? 1 : 0;
  Events events;
  for (uint64_t seed = only.value_or(0); seed < only.value_or(0) + count; ++seed) {
    try {
      simulate(seed, events);
    } catch (const std::exception& error) {
      ADD_FAILURE() << "SIMULATION_SEED=" << seed << ": " << error.what();
    }
  }
  for (const auto& [event, times] : events) fmt::print("{:>10} {}\n", times, event);
  if (count < kUsualSeeds) return;
  expected.insert(expected.end(),
                  {"messages dropped", "messages repeated", "messages delayed", "server killed",
                   "server lost power", "server crashed while saving or restoring",
                   "power cut between two writes", "crash soon after another", "disk filled"});
  for (const std::string& event : expected) EXPECT_GE(events[event], 5) << event;
}

TEST(Simulation, JobsKeepTheirStrategysPromise) {
  RunSeeds(SimulateJob,
           {"trainer killed", "trainer lost power", "trainer crashed while recovering",
            "trainer rolled back", "trainer rejoined", "job stopped by a hampered server",
            "jobs that replayed steps to the same bits", "server refused a hampered start"});
}

TEST(Simulation, StandaloneServersApplyEachPushOnceOrSayThatItIsLost) {
  RunSeeds(SimulateStandalone,
           {"server stopped", "server stopped without a snapshot", "client told of a rollback",
            "client went on across a restart", "server refused a hampered start"});
}

TEST(Simulation, DurableServersLoseNoAcknowledgedPushAndFollowersEndEqual) {
  RunSeeds(SimulateDurable,
           {"server crashed while committing", "push refused on a full disk", "follower started"});
}

TEST(Simulation, EveryVerbAgreesWithATrivialModel) {
  RunSeeds(SimulateVerbs, {"checkpoint restored", "call failed in a crash",
                           "call failed on a full disk", "client went on across a restart"});
}

TEST(Simulation, ACheckpointIsWholeOrAbsentAndHoldsNoHalfOfACall) {
  RunSeeds(SimulateCheckpoints, {"checkpoint amid pushes", "interrupted checkpoint absent",
                                 "call failed on a full disk"});
}

TEST(Simulation, ASeedAlwaysTakesTheSameCourse) {
  FLAGS_minloglevel = google::GLOG_ERROR;
  for (const Simulation simulate : {SimulateJob, SimulateStandalone}) {
    for (uint64_t seed = 0; seed < 20; ++seed) {
      Events first;
      Events second;
      simulate(seed, first);
      simulate(seed, second);
      EXPECT_EQ(first, second) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace rowhouse
