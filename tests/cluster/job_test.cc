// Real processes that start from the folders of `rowhouse job`, or from the service variables.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ps/base/random.h"
#include "tests/cluster/job.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Variables = std::map<std::string, std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

// 3 slots of 5 floats. The label says whether one value of each, less two others, sums above 0.
std::string PlantedRows(int rows, uint64_t seed) {
  Random random(seed);
  std::string text;
  for (int i = 0; i < 15; ++i) text += fmt::format("slot{}_{},", i / 5, i % 5);
  text += "label\n";
  for (int row = 0; row < rows; ++row) {
    std::array<float, 15> x{};
    for (float& value : x) value = random.Around(1);
    const bool label = x[0] + x[6] + x[12] - x[3] - x[14] > 0;
    text += fmt::format("{},{:d}\n", fmt::join(x, ","), label);
  }
  return text;
}

void WriteSites(const TempFolder& folder) {
  folder.Write("site0/train.csv", PlantedRows(300, 1));
  folder.Write("site1/train.csv", PlantedRows(500, 2));
  folder.Write("held_out/test.csv", PlantedRows(500, 3));
}

Variables Service(const std::string& name, const std::string& endpoint, bool named_port = true) {
  const size_t colon = endpoint.rfind(':');
  return {{name + "_SERVICE_HOST", endpoint.substr(0, colon)},
          {name + "_SERVICE_PORT" + (named_port ? "_" + name : ""), endpoint.substr(colon + 1)}};
}

using rowhouse::operator+;
Variables operator+(Variables variables, const Variables& more) {
  variables.insert(more.begin(), more.end());
  return variables;
}

TEST_F(JobTest, CtrLearnsAPlantedRuleFromJobFolders) {
  WriteSites(folder());
  ASSERT_EQ(Run({"job", "--out=job", "--pservers=1", "--trainers=2", "--endpoints=" + server(0),
                 "--scheduler_endpoint=" + scheduler_, "--strategy=fedavg", "--network=ctr",
                 "--data_dir=site{id}", "--test_dir=held_out", "--rounds=10", "--batch_size=20",
                 "--base_lr=0.1", "--save_every=5", "--model_dir=model", "--summary=run.json"})
                .status,
            0);
  Start({"--job=job", "--role=scheduler"});
  Start({"--job=job", "--role=pserver", "--trainer_id=0"});
  Start({"--job=job", "--role=trainer", "--trainer_id=0"});
  Start({"--job=job/trainer1"});
  AwaitAll();

  const Json summary = Json::parse(folder().Read("run.json"));
  EXPECT_EQ(summary["examples"], 10 * (300 + 500));
  EXPECT_GE(summary["history"].back()["accuracy"].get<double>(), 0.9);
  for (const Path trainer : {"model/trainer_0", "model/trainer_1"}) {
    EXPECT_THAT(FilesIn(folder() / trainer),
                ElementsAre("current.json", "epoch_10/model.json", "epoch_10/weights.safetensors",
                            "epoch_5/model.json", "epoch_5/weights.safetensors"));
    const Path last = "epoch_10/weights.safetensors";
    EXPECT_TRUE(folder().Read(trainer / last) == folder().Read("model" / last));
  }
}

TEST_F(JobTest, ATrainerWithAnotherJobsKeyIsTurnedAwayAndTheJobGoesOn) {
  MakeJob("job", Federated());
  MakeJob("other", Federated());
  for (const std::string name : {"server0", "server1", "scheduler", "trainer0"})
    Start({"--job=job/" + name});
  ExpectRefused({"--job=other/trainer1"}, "has another key than other/trainer1/scheduler.public");
  fs::copy(folder() / "job/trainer1", folder() / "mixed", fs::copy_options::recursive);
  folder().Write("mixed/client.secret", folder().Read("other/trainer1/client.secret"));
  ExpectRefused({"--job=mixed"}, "does not allow the key in mixed");
  Start({"--job=job/trainer1"});
  AwaitAll();
}

TEST_F(JobTest, ThePrintedCommandsRunAJobWithoutASchedulerInAShell) {
  const ProcessResult made = Run({"job", "--out=Ann's $job/", "--trainers=2", "--pass_num=2",
                                  fmt::format("--endpoints={},{}", server(0), server(1))});
  ASSERT_EQ(made.status, 0) << made;
  std::istringstream lines(made.out);
  for (std::string line; std::getline(lines, line);) {
    ASSERT_THAT(line, testing::StartsWith("rowhouse "));
    running_.push_back(std::make_unique<Process>(
        Flags{"-c", "exec \"$0\"/" + line, RowhouseBinary().parent_path()},
        ProcessOptions{.program = "sh", .folder = folder().path()}));
  }
  ASSERT_EQ(running_.size(), 4U);
  AwaitAll();
  ExpectUsualWeights();
}

TEST_F(JobTest, AMovedFolderTakesPathsFromWhereItStartsAndFlagsWin) {
  MakeJob("job", {"--pass_num=1"});
  fs::create_directory(folder() / "elsewhere");
  fs::rename(folder() / "job/trainer0", folder() / "elsewhere/renamed");
  for (const Path data : {"train_data", "vocab_text.txt", "vocab_tag.txt"}) {
    fs::copy(folder() / data, folder() / "elsewhere" / data);
  }
  const Flags longer = {"--pass_num=2"};
  Start(longer + Flags{"--job=renamed"}, {}, "elsewhere");
  Start(longer + Flags{"--job=job", "--role=trainer"});
  Start(longer + Flags{"--job=job", "--role=pserver", "--trainer_id=0"});
  Start(longer + Flags{"--job=job", "--role=pserver", "--current_endpoint=" + server(1)});
  AwaitAll();
  ExpectUsualWeights("elsewhere/model_");
}

TEST_F(JobTest, AddressesComeFromFlagsThenVariablesThenTheFolder) {
  MakeJob("job", Federated());
  const std::string moved = FreeEndpoint();
  const std::string scheduler = FreeEndpoint();
  const Variables services = Service("SERVER1", moved) + Service("FL_SCHEDULER", scheduler, false) +
                             Variables{{"SERVER1_SERVICE_PORT", "not this one"}};
  for (const std::string name : {"server0", "server1", "scheduler", "trainer0"})
    Start({"--job=job/" + name}, services);
  Start({"--job=job/trainer1", "--scheduler_endpoint=" + scheduler,
         fmt::format("--endpoints={},{}", server(0), moved)},
        Service("SERVER1", FreeEndpoint()) + Service("FL_SCHEDULER", FreeEndpoint()));
  AwaitAll();
}

TEST_F(JobTest, VariablesPlaceProcessesThatHaveNoFolder) {
  const Variables services = Service("SERVER0", server(0)) + Service("SERVER1", server(1), false);
  const Flags job = {"--trainers=2", "--pass_num=2"};
  Start(job + Flags{"--role=pserver", "--current_endpoint=" + server(0)}, services);
  Start(job + Flags{"--role=pserver", "--trainer_id=1"}, services);
  Start(job + Flags{"--role=trainer", "--trainer_id=0"}, services);
  Start(job + Flags{"--role=trainer", "--trainer_id=1",
                    fmt::format("--endpoints={},{}", server(0), server(1))});
  AwaitAll();
  ExpectUsualWeights();
}

TEST_F(JobTest, WrongVariablesAreNamedExceptInALocalRun) {
  const Variables one = Service("SERVER0", server(0));
  const Variables wrong = Service("SERVER0", "127.0.0.1:http");
  ExpectRefused({"--role=trainer"}, "SERVER0_SERVICE_PORT_SERVER0: ", wrong);
  ExpectRefused({"--role=trainer"}, "only one of SERVER0_SERVICE_HOST",
                {{"SERVER0_SERVICE_HOST", "127.0.0.1"}});
  ExpectRefused({"--role=trainer", "--pservers=2"}, "SERVER1_SERVICE_HOST is not set", one);
  ExpectRefused({"--role=pserver"}, "which of the 2 servers", one + Service("SERVER1", server(1)));
  ExpectRefused({"--role=pserver", "--trainer_id=1"}, "below 1", one);
  EXPECT_EQ(Run({"--pass_num=1"}, wrong).status, 0);
}

TEST_F(JobTest, NodesWithKeysFromKeygenFindTheirSchedulerInTheVariables) {
  ASSERT_EQ(Run({"keygen", "--key_dir=keys"}).status, 0);
  Start(Federated() + Flags{"--role=scheduler", "--pservers=1", "--trainers=1", "--key_dir=keys"});
  for (int node = 0; node < 2; ++node)
    Start({"--role=auto", "--key_dir=keys"}, Service("FL_SCHEDULER", scheduler_));
  AwaitAll();
}

TEST_F(JobTest, AWrongRoleOrIdIsRefused) {
  MakeJob("job");
  ExpectRefused({"--job="}, "--job is needed");
  ExpectRefused({"--job=absent"}, "found no job.json");
  ExpectRefused({"--job=job"}, "give --role");
  ExpectRefused({"--job=job", "--role=trainer"}, "say which with --trainer_id");
  ExpectRefused({"--job=job", "--role=scheduler"}, "job has no folder for one");
  ExpectRefused({"--job=job", "--role=auto", "--scheduler_endpoint=" + scheduler_},
                "found no variables");
  ExpectRefused({"--job=job", "--role=pserver", "--trainer_id=2"}, "no pserver number 2");
  ExpectRefused({"--job=job", "--role=pserver", "--current_endpoint=" + scheduler_},
                "none of the servers");
  ExpectRefused({"--job=job/server0", "--current_endpoint=" + server(1)},
                "is the folder of server0");
  ExpectRefused({"--job=job/trainer0", "--role=pserver"}, "is the folder of trainer0");
  ExpectRefused({"--job=job/trainer0", "--trainer_id=1"}, "is the folder of trainer0");
  ExpectRefused({"--job=job/trainer0", "--endpoints=" + server(0)}, "the job has --pservers=2");
  ExpectRefused({"--job=job/server0", "--trainers=3"}, "keys are for --trainers=2");
  ExpectRefused({"--job=job/server0", "--strategy=fedavg"}, "without a scheduler");
  ExpectRefused({"--job=job/trainer0", "--is_local=1"}, "cannot train alone");
  ExpectRefused({"--job=job/server0", "--key_dir="}, "--key_dir is needed");
  ExpectRefused({"--role=trainer", "--key_dir=job/trainer0", "--endpoints=" + server(0)},
                "the keys of 2 servers");
  folder().Write("job/trainer1/job.json", folder().Read("job/trainer0/job.json"));
  ExpectRefused({"--job=job", "--role=trainer", "--trainer_id=1"}, "it is that of trainer0");
}

// Never write the sample again: it stands for the folders that users have. Its keys guard nothing.
TEST_F(JobTest, Version1StillRuns) {
  const Path sample = fs::absolute("tests/cluster/format_1/job");
  EXPECT_EQ(Run({"inspect", sample}).status, 0);
  WriteSites(folder());
  for (const std::string name : {"server0", "scheduler", "trainer0", "trainer1"}) {
    Start(
        {"--job", sample / name, "--endpoints=" + server(0), "--scheduler_endpoint=" + scheduler_});
  }
  AwaitAll();
  EXPECT_EQ(Json::parse(folder().Read("run.json"))["history"].size(), 3U);
}

TEST_F(JobTest, Version2StillRuns) {
  const Path sample = fs::absolute("tests/cluster/format_2/job");
  EXPECT_EQ(Run({"inspect", sample}).status, 0);
  for (const std::string name : {"server0", "reader0", "trainer0"})
    Start({"--job", sample / name, "--endpoints=" + server(0), "--reader_endpoints=" + server(1)});
  AwaitAll();
  EXPECT_TRUE(fs::exists(folder() / "model_/epoch_2/weights.safetensors"));
}

TEST_F(JobTest, ATrainersKeysInspectAnyServerOfItsJob) {
  MakeJob("job");
  MakeJob("other");
  Start({"--job=job/server1"}).WaitForOutput("run pserver");
  const Flags inspect = {"inspect", server(1), "--timeout_secs=100"};
  EXPECT_THAT(Run(inspect + Flags{"--key_dir=job/trainer0"}).out, HasSubstr("shard: 1\n"));
  ExpectRefused(inspect + Flags{"--key_dir=other/trainer0"}, "has another key");
  ExpectRefused(inspect, "admits only clients with a key");
}

}  // namespace
}  // namespace rowhouse
