// --role=auto under a real mpirun, and under the variables of the other engines. tests/deploy/ has
// the scripts that run a real Slurm and a real Kubernetes API server.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using Variables = std::map<std::string, std::string>;

const Flags kTagSpace = {"--pass_num=2", "--hid_dim=16", "--optimizer=adagrad"};
const Flags kFederated = {"--strategy=fedavg", "--rounds=2", "--hid_dim=16"};

class Engines : public ::testing::Test {
 protected:
  const TempFolder& folder() const { return cluster_.folder(); }
  std::string servers() const { return cluster_.endpoint(0) + "," + cluster_.endpoint(1); }

  ProcessResult Run(const Flags& flags, const Variables& variables = {}) const {
    return RunProcess(flags, {.folder = folder().path(), .environment = variables});
  }

  ProcessResult MpiRun(int ranks, const Flags& flags) const {
    Flags options = {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np",
                     std::to_string(ranks)};
    // Open MPI 5 refuses this where there is another interface, and otherwise does it by itself.
    if (RunProcess({"--version"}, {.program = "mpirun"}).out.find(") 4.") != std::string::npos)
      options = options + Flags{"--mca", "oob_tcp_if_include", "lo"};
    // Two of them that start together race to make their common folder.
    const TempFolder session;
    return RunProcess(options + Flags{RowhouseBinary(), "--role=auto"} + flags,
                      {.program = "mpirun",
                       .folder = folder().path(),
                       .environment = {{"TMPDIR", session.path()}, {"HOME", session.path()}}});
  }

  // One command, once with each set of variables.
  void RunCopies(const Flags& flags, const std::vector<Variables>& copies) const {
    std::vector<std::unique_ptr<Process>> processes;
    processes.reserve(copies.size());
    for (const Variables& variables : copies) {
      processes.push_back(std::make_unique<Process>(
          Flags{"--role=auto"} + flags,
          ProcessOptions{.folder = folder().path(), .environment = variables}));
    }
    for (const auto& process : processes) EXPECT_EQ(process->Wait().status, 0) << process->Output();
  }

  void ExpectTheBytesOfLaunch(const Flags& flags, int epoch = 2) const {
    const ProcessResult launch = Run(Flags{"launch", "--model_dir=launched"} + flags);
    ASSERT_EQ(launch.status, 0) << launch;
    EXPECT_TRUE(cluster_.Weights(epoch) ==
                folder().Read(fmt::format("launched/epoch_{}/weights.safetensors", epoch)));
  }

  void ExpectRefused(const Flags& flags, const Variables& variables,
                     const std::string& cause) const {
    const ProcessResult result = Run(Flags{"--role=auto"} + flags, variables);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }

  // Its two servers, and then its trainers.
  std::vector<Variables> Paddle(int trainers, const std::string& trainer_endpoints = "") const {
    std::vector<Variables> copies(2 + trainers, {{"PADDLE_PSERVERS_IP_PORT_LIST", servers()},
                                                 {"PADDLE_TRAINER_ENDPOINTS", trainer_endpoints},
                                                 {"PADDLE_TRAINERS_NUM", std::to_string(trainers)},
                                                 {"POD_IP", "127.0.0.1"}});
    for (int i = 0; i < 2; ++i) {
      const std::string& endpoint = cluster_.endpoint(i);
      copies[i].insert(
          {{"TRAINING_ROLE", "PSERVER"}, {"PADDLE_PORT", endpoint.substr(endpoint.find(':') + 1)}});
    }
    for (int i = 0; i < trainers; ++i)
      copies[2 + i].insert(
          {{"TRAINING_ROLE", "TRAINER"}, {"PADDLE_TRAINER_ID", std::to_string(i)}});
    return copies;
  }

  static std::vector<Variables> Numbered(const std::string& name, int count,
                                         const Variables& common = {}) {
    std::vector<Variables> copies(count, common);
    for (int i = 0; i < count; ++i) copies[i][name] = std::to_string(i);
    return copies;
  }

  const Cluster cluster_{2, 2};
};

TEST_F(Engines, MpirunGivesTheBytesOfLaunch) {
  const ProcessResult result = MpiRun(4, kTagSpace + Flags{"--pservers=2"});
  ASSERT_EQ(result.status, 0) << result;
  ExpectTheBytesOfLaunch(kTagSpace + Flags{"--pservers=2", "--trainers=2"});
}

TEST_F(Engines, AReaderALearnerAndAMasterTrainSoftmaxUnderMpirun) {
  const Flags job = {"--pservers=1",      "--readers=1",    "--strategy=fedavg",
                     "--network=softmax", "--rounds=100",   "--local_steps=20",
                     "--batch_size=32",   "--base_lr=0.05", "--data_dir=" + FashionMnist()};
  const ProcessResult result = MpiRun(3, job + Flags{"--summary=run.json"});
  ASSERT_EQ(result.status, 0) << result;
  const nlohmann::json summary = nlohmann::json::parse(folder().Read("run.json"));
  EXPECT_EQ(summary["examples"], 100 * 20 * 32);
  ASSERT_EQ(summary["history"].size(), 100U);
  EXPECT_GT(summary["history"].back()["accuracy"], 0.78);
  ExpectTheBytesOfLaunch(job, 100);
}

TEST_F(Engines, ARankThatIsLeftOverIsTheSchedulers) {
  const Flags job = kFederated + Flags{"--pservers=1", "--trainers=2"};
  const ProcessResult result = MpiRun(4, job);
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("rank 3 of mpirun is scheduler"));
  ExpectTheBytesOfLaunch(job);
}

TEST_F(Engines, AJobsFolderGivesTheRanksTheirKeysAndFlags) {
  const Flags job = kFederated + Flags{"--pservers=2", "--trainers=2", "--partition=iid"};
  ASSERT_EQ(Run(Flags{"job", "--out=job"} + job).status, 0);
  const ProcessResult result = MpiRun(4, {"--job=job"});
  ASSERT_EQ(result.status, 0) << result;
  ExpectTheBytesOfLaunch(job);
  ExpectRefused({"--job=job/server0"}, Paddle(2)[0], "give the whole job's");
}

TEST_F(Engines, WrongInputOnOneRankEndsMpirun) {
  const ProcessResult result = MpiRun(3, {"--pservers=1", "--train_dir=absent"});
  EXPECT_NE(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("absent"));
}

TEST_F(Engines, PaddlesVariablesGiveTheBytesOfLaunch) {
  RunCopies(kTagSpace + Flags{"--summary=run.json"}, Paddle(2));
  ExpectTheBytesOfLaunch(kTagSpace + Flags{"--pservers=2", "--trainers=2"});
  EXPECT_EQ(nlohmann::json::parse(folder().Read("run.json"))["history"].size(), 2U);
}

TEST_F(Engines, PaddlesLastTrainersMayBeAReaderAndTheScheduler) {
  const Flags job = kFederated + Flags{"--pservers=2", "--trainers=1", "--readers=1"};
  RunCopies(job, Paddle(3, FreeEndpoint() + "," + FreeEndpoint() + "," + FreeEndpoint()));
  ExpectTheBytesOfLaunch(job);
}

TEST_F(Engines, GivenEndpointsLeaveOnlyTheRanksToSlurmAndKubernetes) {
  const Flags job = kTagSpace + Flags{"--trainers=2"};
  for (const auto& copies : {Numbered("SLURM_PROCID", 4, {{"SLURM_NTASKS", "4"}}),
                             Numbered("JOB_COMPLETION_INDEX", 4)}) {
    std::filesystem::remove_all(folder() / "model_");
    RunCopies(job + Flags{"--endpoints=" + servers()}, copies);
    ExpectTheBytesOfLaunch(job + Flags{"--pservers=2"});
  }
}

TEST_F(Engines, RanksThatMayShareAHostServeMetricsOnPortsOfTheirOwn) {
  const Flags flags = {"--trainers=1", "--endpoints=" + servers()};
  const Variables third = {{"SLURM_PROCID", "2"}, {"SLURM_NTASKS", "3"}};
  // The refusal of a port that is taken tells which one was tried.
  const std::string taken = FreeEndpoint();
  Process holder({"serve", "--endpoints=" + taken});
  holder.WaitForOutput("listening");
  const int port = std::stoi(taken.substr(taken.find(':') + 1));
  ExpectRefused(flags + Flags{fmt::format("--metrics_endpoint=127.0.0.1:{}", port - 2)}, third,
                taken);
  ExpectRefused(flags + Flags{"--metrics_endpoint=" + taken}, {{"JOB_COMPLETION_INDEX", "2"}},
                taken);
  ExpectRefused(flags + Flags{"--metrics_endpoint=127.0.0.1:65534"}, third, "choose a lower one");
}

TEST_F(Engines, CountsThatDoNotAddUpAreRefused) {
  const Variables mpi = {{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "3"}};
  ExpectRefused({"--pservers=2"}, {}, "found no variables");
  ExpectRefused({"--pservers=3"}, mpi, "mpirun started 3 processes, but");
  ExpectRefused({"--pservers=1", "--trainers=1"}, mpi, "need 2");
  ExpectRefused({"--pservers=1", "--endpoints=" + servers()}, mpi, "2 addresses are given");
  ExpectRefused({"--trainer_id=0"}, mpi, "comes from mpirun");
  ExpectRefused({"--input=/dev/null"}, mpi, "pipe or device");
  ExpectRefused({"--pservers=1"}, mpi, "give --endpoints");
  ExpectRefused({"--pservers=1"}, Paddle(2)[0], "has 2 servers");
  ExpectRefused({"--pservers=1"}, {{"JOB_COMPLETION_INDEX", "0"}}, "give --trainers");
  ExpectRefused({"--trainers=1"}, {{"JOB_COMPLETION_INDEX", "2"}}, "need 2");
  ExpectRefused({}, {{"SLURM_PROCID", "3"}, {"SLURM_NTASKS", "3"}}, "number 3 of 3");
  ExpectRefused({"--is_local=1"}, mpi, "leave out --is_local");
  EXPECT_THAT(Run({"--readers=1"}).err, HasSubstr("give --reader_endpoints"));
  EXPECT_THAT(Run(kTagSpace + Flags{"--pservers=2"}, mpi).err, HasSubstr("is --role=auto"));
}

}  // namespace
}  // namespace rowhouse
