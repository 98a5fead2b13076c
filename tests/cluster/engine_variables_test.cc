// How ranks and addresses are read from the variables of Slurm, Kubernetes, Paddle and mpirun.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tools/engine/engine.h"
#include "tools/engine/slurm_lists.h"

namespace rowhouse {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;
using Variables = std::map<std::string, std::string>;

// Sets variables for as long as it lives.
class Environment {
 public:
  explicit Environment(Variables variables) : variables_(std::move(variables)) {
    for (const auto& [name, value] : variables_) setenv(name.c_str(), value.c_str(), 1);
  }
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() {
    for (const auto& [name, value] : variables_) unsetenv(name.c_str());
  }

 private:
  Variables variables_;
};

Variables With(Variables variables, const Variables& changes) {
  for (const auto& [name, value] : changes) variables[name] = value;
  return variables;
}

// The addresses of some ranks, as a list.
std::string Located(const Variables& variables, const std::vector<uint32_t>& ranks) {
  const Environment environment(variables);
  const Engine::Addresses found = FindEngine()->Locate(ranks, {});
  std::string list;
  for (const Endpoint& endpoint : found.endpoints) list += endpoint.ToString() + " ";
  return list + (found.bind_all ? "all" : "own");
}

std::string ErrorWith(const Variables& variables) {
  return ErrorOf<InputError>([&] { Located(variables, {0}); });
}

const Variables kSlurm = {{"SLURM_PROCID", "2"},         {"SLURM_NODEID", "1"},
                          {"SLURM_STEP_NUM_TASKS", "5"}, {"SLURM_STEP_NODELIST", "n[09-10],big"},
                          {"SLURM_JOB_ID", "1"},         {"SLURM_STEP_TASKS_PER_NODE", "2(x2),1"}};

TEST(Slurm, HostListsExpand) {
  EXPECT_THAT(ParseHostList("a[08-10,3],b-1"),
              Optional(ElementsAre("a08", "a09", "a10", "a3", "b-1")));
  EXPECT_THAT(ParseHostList("r[1-2]n[9-10].lan"),
              Optional(ElementsAre("r1n9.lan", "r1n10.lan", "r2n9.lan", "r2n10.lan")));
  for (const char* wrong :
       {"", "a,", "a[", "a]", "a]1[", "a[]", "a[2-1]", "a[x]", "a[0-4000000000]"})
    EXPECT_EQ(ParseHostList(wrong), std::nullopt) << wrong;
}

TEST(Slurm, TaskCountsExpand) {
  EXPECT_THAT(ParseTaskCounts("2(x3),1"), Optional(ElementsAre(2, 2, 2, 1)));
  for (const char* wrong : {"", "0", "2(x)", "2(x0)", "2(3)", "(x2)", "2(x4000000000)"})
    EXPECT_EQ(ParseTaskCounts(wrong), std::nullopt) << wrong;
}

TEST(Slurm, EveryNodeGetsItsCountOfTasks) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<uint32_t> counts(1 + random.Below(6));
    for (uint32_t& count : counts) count = 1 + random.Below(4);
    std::vector<uint32_t> got(counts.size());
    for (const uint32_t node : NodesOfTasks(counts, trial % 2 == 0)) ++got[node];
    EXPECT_EQ(got, counts);
  }
}

TEST(Slurm, TasksLieInBlocksOrInTurn) {
  EXPECT_EQ(Located(kSlurm, {0, 1, 2, 4, 0}),
            "n09:20064 n09:20065 n10:20064 big:20064 n09:20066 all");
  EXPECT_EQ(Located(With(kSlurm, {{"SLURM_DISTRIBUTION", "cyclic:block"}, {"SLURM_NODEID", "2"}}),
                    {0, 1, 4}),
            "n09:20064 n10:20064 n10:20065 all");
  EXPECT_THAT(ErrorWith(With(kSlurm, {{"SLURM_DISTRIBUTION", "plane"}})), HasSubstr("cyclic"));
  EXPECT_THAT(ErrorWith(With(kSlurm, {{"SLURM_NODEID", "0"}})), HasSubstr("--distribution"));
  EXPECT_THAT(ErrorWith(With(kSlurm, {{"SLURM_STEP_NODELIST", "n["}})),
              HasSubstr("SLURM_STEP_NODELIST"));
}

TEST(Slurm, JobsOnOneNodeStayOnLoopbackAndApart) {
  std::set<std::string> addresses;
  for (int job = 4000; job < 4100; ++job) {
    addresses.insert(Located(
        With(kSlurm, {{"SLURM_STEP_NODELIST", "n1"}, {"SLURM_JOB_ID", std::to_string(job)}}), {1}));
  }
  EXPECT_EQ(addresses.size(), 100U);
  EXPECT_THAT(addresses, testing::Each(testing::MatchesRegex("127.0.0.1:[0-9]+ own")));
}

TEST(Slurm, ABatchScriptOrAShellIsNoTask) {
  EXPECT_THAT(ErrorWith(With(kSlurm, {{"SLURM_STEP_ID", "4294967290"}})), HasSubstr("`srun`"));
  EXPECT_THAT(ErrorWith(With(kSlurm, {{"ENVIRONMENT", "BATCH"}})), HasSubstr("put `srun` before"));
}

TEST(IndexedJob, APodsNameGivesThoseOfTheOthers) {
  const Variables pod = {{"JOB_COMPLETION_INDEX", "12"}, {"HOSTNAME", "run-12-12.pods.ml.svc"}};
  EXPECT_EQ(Located(pod, {0, 3, 0}),
            "run-12-0.pods.ml.svc:6000 run-12-3.pods.ml.svc:6000 run-12-0.pods.ml.svc:6001 own");
  EXPECT_THAT(ErrorWith(With(pod, {{"JOB_COMPLETION_INDEX", "2"}})), HasSubstr("headless service"));
  EXPECT_THAT(ErrorWith(With(pod, {{"JOB_COMPLETION_INDEX", "-1"}})), HasSubstr("whole number"));
}

TEST(Paddle, ItsVariablesAreChecked) {
  const Variables server = {{"TRAINING_ROLE", "PSERVER"},
                            {"PADDLE_PSERVERS_IP_PORT_LIST", "a:1,b:1"},
                            {"PADDLE_TRAINERS_NUM", "2"},
                            {"PADDLE_TRAINER_ENDPOINTS", "c:2,c:3"},
                            {"POD_IP", "b"},
                            {"PADDLE_PORT", "1"}};
  EXPECT_EQ(Located(server, {0, 1, 3, 0}), "a:1 b:1 c:3 a:9091 own");
  EXPECT_THAT(ErrorWith(With(server, {{"POD_IP", "c"}})), HasSubstr("no entry of"));
  {
    const Environment loopback(
        With(server, {{"PADDLE_PSERVERS_IP_PORT_LIST", "127.0.0.1:2,127.0.0.1:1"}}));
    EXPECT_EQ(FindEngine()->facts().rank, 1U);
  }
  EXPECT_THAT(ErrorWith(With(server, {{"TRAINING_ROLE", "HETER"}})),
              HasSubstr("PSERVER or TRAINER"));
  EXPECT_THAT(ErrorWith(With(server, {{"TRAINING_ROLE", "TRAINER"}})),
              HasSubstr("PADDLE_TRAINER_ID"));
  EXPECT_THAT(ErrorWith(With(server, {{"TRAINING_ROLE", "TRAINER"}, {"PADDLE_TRAINER_ID", "2"}})),
              HasSubstr("must be below"));
}

TEST(AnyEngine, MpirunWinsOverTheSlurmJobThatItRunsIn) {
  const Environment environment(
      With(kSlurm, {{"OMPI_COMM_WORLD_RANK", "7"}, {"OMPI_COMM_WORLD_SIZE", "8"}}));
  EXPECT_EQ(FindEngine()->facts().rank, 7U);
}

}  // namespace
}  // namespace rowhouse
