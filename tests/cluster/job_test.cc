// `rowhouse job`, and real processes that start from its folders or from the service variables.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "ps/base/random.h"
#include "tests/cluster/cluster.h"
#include "tests/models/export/failing_disk.h"
#include "tests/support/errors.h"
#include "tools/job/job_folder.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Variables = std::map<std::string, std::string>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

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

// The files under a folder, sorted.
std::vector<std::string> FilesIn(const Path& folder) {
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
  }
  return {files.begin(), files.end()};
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

class JobTest : public testing::Test {
 protected:
  const TempFolder& folder() const { return cluster_.folder(); }
  const std::string& server(int id) const { return cluster_.endpoint(id); }

  ProcessResult Run(const Flags& arguments, const Variables& variables = {}) const {
    return RunProcess(arguments, {.folder = folder().path(), .environment = variables});
  }

  // Two servers and two trainers.
  void MakeJob(const std::string& out, const Flags& flags = {}) const {
    const ProcessResult result = Run(Flags{"job", "--out=" + out, "--trainers=2", "--pass_num=2",
                                           fmt::format("--endpoints={},{}", server(0), server(1))} +
                                     flags);
    ASSERT_EQ(result.status, 0) << result;
  }

  Flags Federated() const {
    return {"--strategy=fedavg", "--rounds=2", "--scheduler_endpoint=" + scheduler_};
  }

  void WriteSites() const {
    folder().Write("site0/train.csv", PlantedRows(300, 1));
    folder().Write("site1/train.csv", PlantedRows(500, 2));
    folder().Write("held_out/test.csv", PlantedRows(500, 3));
  }

  Process& Start(const Flags& flags, const Variables& variables = {}, const Path& within = ".") {
    const ProcessOptions options{.folder = folder() / within, .environment = variables};
    return *running_.emplace_back(std::make_unique<Process>(Flags{"train"} + flags, options));
  }

  void AwaitAll() {
    for (const auto& process : std::exchange(running_, {})) {
      const ProcessResult result = process->Wait();
      ASSERT_EQ(result.status, 0) << result;
    }
  }

  // Those of the job that MakeJob writes, from processes that were given every flag.
  void ExpectUsualWeights(const Path& model_dir = "model_") const {
    const Cluster by_hand(2, 2);
    by_hand.Run();
    EXPECT_TRUE(folder().Read(model_dir / "epoch_2/weights.safetensors") == by_hand.Weights());
  }

  void ExpectRefused(const Flags& arguments, const std::string& cause,
                     const Variables& variables = {}) const {
    const ProcessResult result = Run(arguments, variables);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.out, Not(HasSubstr("run pserver")));
    EXPECT_THAT(result.err, AllOf(MatchesRegex("rowhouse: [^\n]*\n"), HasSubstr(cause)));
  }

  Cluster cluster_{2, 2};
  const std::string scheduler_ = FreeEndpoint();
  std::vector<std::unique_ptr<Process>> running_;
};

TEST_F(JobTest, CtrLearnsAPlantedRuleFromJobFolders) {
  WriteSites();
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

TEST_F(JobTest, EachFolderHoldsOneSecretOfItsOwnAndThePublicKeysThatItNeeds) {
  MakeJob("job", Federated());
  EXPECT_THAT(FilesIn(folder() / "job/server1"),
              ElementsAre("allowed/scheduler.public", "allowed/trainer0.public",
                          "allowed/trainer1.public", "job.json", "server.public", "server.secret"));
  EXPECT_THAT(
      FilesIn(folder() / "job/scheduler"),
      ElementsAre("allowed/trainer0.public", "allowed/trainer1.public", "job.json", "server.public",
                  "server.secret", "servers/server0.public", "servers/server1.public"));
  EXPECT_THAT(FilesIn(folder() / "job/trainer1"),
              ElementsAre("client.secret", "job.json", "scheduler.public", "servers/server0.public",
                          "servers/server1.public"));
  std::set<std::string> secrets;
  for (const Path file : FilesIn(folder() / "job")) {
    if (file.extension() != ".secret") continue;
    const Path path = folder() / "job" / file;
    secrets.insert(folder().Read(path).substr(std::strlen("rowhouse-key 1 server.secret")));
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(fs::status(path.parent_path()).permissions(), fs::perms::owner_all);
  }
  EXPECT_EQ(secrets.size(), 5U);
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

TEST_F(JobTest, WrongFlagsWriteNothing) {
  const Flags job = {"job", "--out=new/job"};
  ExpectRefused({"job"}, "--out is needed");
  ExpectRefused(job + Flags{"--base_lr=-1"}, "--base_lr=-1");
  ExpectRefused(job + Flags{"--trainers=0"}, "--trainers=0");
  ExpectRefused(job + Flags{"--pservers=2", "--endpoints=" + server(0)},
                "for each of --pservers=2");
  ExpectRefused(job + Flags{"--strategy=fedavg", "--trainers=2", "--cohort=3"}, "--cohort=3");
  ExpectRefused(job + Flags{"--scheduler_endpoint=" + scheduler_}, "only --strategy=fedavg");
  ExpectRefused(job + Federated() + Flags{"--endpoints=" + scheduler_},
                "a server has that address");
  ExpectRefused(job + Flags{"--input=/dev/null"}, "pipe or device");
  ExpectRefused(job + Flags{"--model_dir=caf\xE9"}, "only UTF-8");
  EXPECT_FALSE(fs::exists(folder() / "new"));
}

TEST_F(JobTest, AJobIsNeverOverwrittenButMayFillAnEmptyFolder) {
  fs::create_directory(folder() / "job");
  MakeJob("job");
  const std::string secret = folder().Read("job/server0/server.secret");
  ExpectRefused({"job", "--out=job"}, "never overwritten");
  ExpectRefused({"keygen", "--key_dir=job/trainer0"}, "one process's folder");
  EXPECT_EQ(folder().Read("job/server0/server.secret"), secret);
}

TEST_F(JobTest, AFullDiskLeavesNothing) {
  const TempFolder parent;
  int operations = 0;
  for (;; ++operations) {
    FailingDisk disk(operations);
    const std::string error = ErrorOf<Error>([&] { WriteJob(disk, parent / "job", {}); });
    if (error == "no error") break;
    ASSERT_EQ(error, "disk full");
    ASSERT_TRUE(fs::is_empty(parent.path())) << operations;
  }
  EXPECT_GT(operations, 10);
  EXPECT_EQ(VerifyJob(parent / "job").public_keys.size(), 2U);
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

TEST_F(JobTest, EveryMissingOrDamagedFileIsNamedBeforeAnythingStarts) {
  MakeJob("job", Federated());
  for (const Path own : {"job/server1", "job/scheduler", "job/trainer1"}) {
    for (const std::string& name : FilesIn(folder() / own)) {
      const Path file = own / name;
      const std::string whole = folder().Read(file);
      folder().Write(file, whole.substr(0, whole.size() / 2));
      ExpectRefused({"--job=" + own.string()}, file.string() + ": ");
      ExpectRefused({"inspect", "job"}, file.string() + ": ");
      fs::remove(folder() / file);
      ExpectRefused({"--job=" + own.string(), "--allow_insecure"}, file.string() + ": cannot open");
      ExpectRefused({"inspect", own}, file.string() + ": cannot open");
      folder().Write(file, whole);
    }
  }
}

TEST_F(JobTest, EveryChangedByteOfAJobFileIsFoundButAnotherLayoutIsNone) {
  const JobFile written{
      {.pservers = 2, .trainers = 3, .flags = {{"input", "données/{id}"}, {"seed", "7"}}},
      {JobRole::kTrainer, 2}};
  const std::string text = written.Serialize();
  const auto read = [&](const std::string& bytes) {
    return JobFile::Read(folder().Write("job.json", bytes));
  };
  for (size_t i = 0; i < text.size(); ++i) {
    std::string changed = text;
    changed[i] ^= 2;
    EXPECT_THAT(ErrorOf([&] { read(changed); }), HasSubstr("job.json: ")) << changed;
  }
  Json json = Json::parse(text);
  const JobFile again = read("\xEF\xBB\xBF" + json.dump(1, '\t', /*ensure_ascii=*/true) + "\r\n");
  EXPECT_EQ(again.job, written.job);
  EXPECT_EQ(again.process, written.process);
  json["version"] = 3;
  EXPECT_THAT(ErrorOf([&] { read(json.dump()); }), HasSubstr("update Rowhouse"));
}

TEST_F(JobTest, AFlagOfALaterReleaseIsRefused) {
  WriteJob(SystemDisk(), folder() / "job", {.flags = {{"endpoints", server(0)}, {"novelty", "1"}}});
  ExpectRefused({"--job=job/server0"}, "\"novelty\" is not known here");
}

// Never write the sample again: it stands for the folders that users have. Its keys guard nothing.
TEST_F(JobTest, Version1StillRuns) {
  const Path sample = fs::absolute("tests/cluster/format_1/job");
  EXPECT_EQ(Run({"inspect", sample}).status, 0);
  WriteSites();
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

TEST_F(JobTest, InspectDescribesAJobAndOneProcess) {
  ASSERT_EQ(Run({"job", "--out=job", "--pservers=2", "--strategy=fedavg", "--base_lr=0.1"}).status,
            0);
  const Json job = Json::parse(Run({"inspect", "job", "--json"}).out);
  EXPECT_EQ(job["type"], "job");
  ASSERT_EQ(job["processes"].size(), 4U);
  EXPECT_EQ(job["flags"], Json::parse(R"([{"name": "base_lr", "value": "0.1"},
      {"name": "endpoints", "value": "127.0.0.1:6000,127.0.0.1:6001"},
      {"name": "scheduler_endpoint", "value": "127.0.0.1:9091"},
      {"name": "strategy", "value": "fedavg"}])"));
  const Json own = Json::parse(Run({"inspect", "job/server1", "--json"}).out);
  EXPECT_EQ(own["public_key"], job["processes"][1]["public_key"]);
  EXPECT_THAT(folder().Read("job/server1/server.public"),
              HasSubstr(own["public_key"].get<std::string>()));
  EXPECT_THAT(Run({"inspect", "job/server1"}).out, HasSubstr("role: pserver\nid: 1\n"));
}

TEST_F(JobTest, InspectFindsFoldersThatDoNotBelongTogether) {
  MakeJob("job");
  MakeJob("twin");
  MakeJob("other", {"--seed=2"});
  fs::remove_all(folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "job/trainer1 is missing");
  fs::rename(folder() / "other/trainer1", folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "job/trainer1 has other settings");
  fs::remove_all(folder() / "job/trainer1");
  fs::rename(folder() / "twin/trainer1", folder() / "job/trainer1");
  ExpectRefused({"inspect", "job"}, "trainer1 does not have the key by which server0 knows it");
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
