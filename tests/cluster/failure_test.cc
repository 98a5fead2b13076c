// How a job of real processes ends when something is wrong.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

const Flags kEndless = {"--pass_num=100000", "--batch_size=1"};

void ExpectEnd(Process& process, int status, const std::string& cause) {
  const ProcessResult result = process.Wait();
  EXPECT_EQ(result.status, status) << result.err;
  EXPECT_THAT(result.err, HasSubstr(cause));
}

TEST(Start, NamesAServerThatNeverComes) {
  const Cluster cluster(2, 1);
  const auto server = cluster.Server(0);
  server->WaitForOutput("run pserver");
  ExpectEnd(*cluster.Trainer(0, {"--startup_timeout_secs=2"}), 1, cluster.endpoint(1));
  ExpectEnd(*server, 1, "trainer 0 failed");
}

TEST(Start, NamesATrainerThatNeverComes) {
  const Cluster cluster(1, 1);
  ExpectEnd(*cluster.Server(0, {"--startup_timeout_secs=0.5"}), 1, "trainer 0 did not join");
}

TEST(Start, RefusesAPortThatIsTakenOrNotListed) {
  const Cluster cluster;
  const auto server = cluster.Server(0);
  server->WaitForOutput("run pserver");
  ExpectEnd(*cluster.Server(0), 2, "the port is taken");
  ExpectEnd(*cluster.Server(0, {"--current_endpoint", FreeEndpoint()}), 2, "not in --endpoints");
}

TEST(Start, RefusesToListenBeyondLoopbackUnasked) {
  ExpectEnd(*Cluster().Server(0, {"--bind=0.0.0.0"}), 2, "--allow_insecure");
}

TEST(Start, TakesHostNamesAndAnotherAddressToBind) {
  const Cluster cluster;
  const std::string named = "localhost" + cluster.endpoint(0).substr(cluster.endpoint(0).find(':'));
  const auto server = cluster.Server(
      0, {"--endpoints=ps-0:1", "--current_endpoint=ps-0:1", "--bind", cluster.endpoint(0)});
  ExpectEnd(*cluster.Trainer(0, {"--endpoints", named}), 0, "");
  ExpectEnd(*server, 0, "");
}

TEST(Start, EndsEveryoneWhenTwoTrainersShareAnId) {
  const Cluster cluster(1, 2);
  const auto server = cluster.Server(0);
  const auto twins = std::array{cluster.Trainer(0), cluster.Trainer(0)};
  for (const auto& twin : twins) ExpectEnd(*twin, 2, "two trainers share the id 0");
  ExpectEnd(*server, 1, "two trainers share the id 0");
}

TEST(Start, NamesTheFieldOnWhichTrainersDisagree) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--vocab_text_path=more_words.txt", "vocab_text size is 40"},
      {"--optimizer=adagrad", "optimizer is "},
      {"--batch_size=6", "batch_size is "},
      {"--train_dir=test_data", "training data is"}};
  for (const auto& [flag, field] : cases) {
    const Cluster cluster(1, 2);
    cluster.folder().Write("more_words.txt", "401\n");
    const auto server = cluster.Server(0);
    const auto trainers = std::array{cluster.Trainer(0), cluster.Trainer(1, {flag})};
    for (const auto& trainer : trainers) ExpectEnd(*trainer, 2, field);
    ExpectEnd(*server, 1, field);
  }
}

TEST(Start, RefusesAnotherOrderOfEndpointsOrNumberOfTrainers) {
  const Cluster cluster(2, 1);
  for (const std::string& flag : {"--endpoints=" + cluster.endpoint(1) + "," + cluster.endpoint(0),
                                  std::string("--trainers=2")}) {
    const auto servers = std::array{cluster.Server(0), cluster.Server(1)};
    const std::string field = flag.substr(0, flag.find('='));
    ExpectEnd(*cluster.Trainer(0, {flag}), 2, field);
    for (const auto& server : servers) ExpectEnd(*server, 1, field);
  }
}

TEST(Start, RefusesTrainersThatContradictAServersFlags) {
  const Cluster cluster;
  const auto server = cluster.Server(0, {"--optimizer=adagrad", "--pass_num=9"});
  ExpectEnd(*cluster.Trainer(0), 2, "--optimizer is sgd for trainer 0, but adagrad");
  ExpectEnd(*server, 1, "--optimizer");
}

TEST(Start, EndsEveryoneWhenATrainerCannotLoadItsData) {
  const Cluster cluster(1, 2);
  const auto server = cluster.Server(0);
  server->WaitForOutput("run pserver");
  const auto sound = cluster.Trainer(0);
  sound->WaitForOutput("run trainer");
  ExpectEnd(*cluster.Trainer(1, {"--train_dir=absent"}), 2, "absent");
  ExpectEnd(*sound, 1, "trainer 1 failed: absent");
  ExpectEnd(*server, 1, "trainer 1 failed: absent");
}

class RunningJob : public ::testing::Test {
 protected:
  void Start(const Flags& flags) {
    for (int i = 0; i < 2; ++i) {
      servers_[i] = cluster_.Server(i, flags);
      trainers_[i] = cluster_.Trainer(i, kEndless + flags);
    }
    trainers_[0]->WaitForOutput("epoch_2 start");
  }

  const Cluster cluster_{2, 2};
  std::array<std::unique_ptr<Process>, 2> servers_;
  std::array<std::unique_ptr<Process>, 2> trainers_;
};

TEST_F(RunningJob, EndsWhenATrainerIsKilled) {
  Start({"--timeout_secs=2"});
  trainers_[1]->Signal(SIGKILL);
  ExpectEnd(*trainers_[0], 1, "trainer 1 has been silent");
  for (const auto& server : servers_) ExpectEnd(*server, 1, "trainer 1 has been silent");
}

TEST_F(RunningJob, EndsWhenAServerIsKilled) {
  Start({"--timeout_secs=2"});
  servers_[1]->Signal(SIGKILL);
  for (const auto& trainer : trainers_) ExpectEnd(*trainer, 1, cluster_.endpoint(1));
  ExpectEnd(*servers_[0], 1, cluster_.endpoint(1));
}

TEST_F(RunningJob, EndsWhenAServerComesBackEmpty) {
  Start({"--timeout_secs=1000"});
  servers_[1] = nullptr;
  servers_[1] = cluster_.Server(1);
  for (const auto& trainer : trainers_) ExpectEnd(*trainer, 1, "the server was restarted");
}

TEST_F(RunningJob, EndsAtOnceOnCtrlCAndLeavesOnlyWholeModels) {
  Start({"--timeout_secs=1000"});
  trainers_[0]->Signal(SIGINT);
  for (const auto& trainer : trainers_) ExpectEnd(*trainer, 1, "interrupted");
  for (const auto& server : servers_) ExpectEnd(*server, 1, "interrupted");
  for (const auto& entry : std::filesystem::directory_iterator(cluster_.folder() / "model_")) {
    EXPECT_TRUE(entry.path().filename() == "current.json" || exists(entry.path() / "model.json"));
  }
}

}  // namespace
}  // namespace rowhouse
