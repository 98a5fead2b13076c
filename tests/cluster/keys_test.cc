// Every command that opens a socket, with keys.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;

class KeysTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(Run({"keygen", "--key_dir=keys"}).out, "keys/server\nkeys/client\n");
    ASSERT_EQ(Run({"keygen", "--key_dir=keys", "--clients=a, b"}).out, "keys/a\nkeys/b\n");
  }

  ProcessResult Run(const Flags& arguments) const {
    return RunProcess(arguments, {.folder = cluster_.folder().path()});
  }

  static void ExpectRefused(const ProcessResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, AllOf(MatchesRegex("rowhouse: [^\n]*\n"), HasSubstr(cause)));
  }

  Cluster cluster_{1, 2};
};

TEST_F(KeysTest, AJobIsUndisturbedByStrangersAndGivesTheSameModel) {
  ASSERT_EQ(Run({"keygen", "--key_dir=other"}).status, 0);
  std::filesystem::remove(cluster_.folder() / "keys/server/allowed/client.public");
  const auto server = cluster_.Server(0, {"--key_dir=keys/server"});
  const auto first = cluster_.Trainer(0, {"--key_dir=keys/a"});
  ExpectRefused(cluster_.Trainer(1)->Wait(), "admits only clients with a key");
  ExpectRefused(cluster_.Trainer(1, {"--key_dir=keys"})->Wait(),
                "not allow the key in keys/client");
  ExpectRefused(cluster_.Trainer(1, {"--key_dir=other"})->Wait(), "has another key");
  ASSERT_EQ(cluster_.Trainer(1, {"--key_dir=keys/b"})->Wait().status, 0);
  ASSERT_EQ(first->Wait().status, 0);
  ASSERT_EQ(server->Wait().status, 0);

  const std::string with_keys = cluster_.Weights();
  std::filesystem::remove_all(cluster_.folder() / "model_");
  cluster_.Run();
  EXPECT_EQ(cluster_.Weights(), with_keys);
}

TEST_F(KeysTest, ATrainerWithoutAKeyIsToldWhetherASchedulerOrAReaderWantsOne) {
  for (const auto& [role, flag] :
       {std::pair<std::string, std::string>("scheduler", "--scheduler_endpoint"),
        {"reader", "--reader_endpoints"}}) {
    const std::string endpoint = FreeEndpoint();
    const Flags job = {"--strategy=fedavg",
                       flag,
                       endpoint,
                       "--endpoints",
                       cluster_.endpoint(0),
                       "--scheduler_endpoint",
                       role == "reader" ? FreeEndpoint() : endpoint};
    Process listener(job + Flags{"--role", role, "--key_dir=keys"},
                     {.folder = cluster_.folder().path()});
    listener.WaitForOutput("run " + role);
    const ProcessResult trainer = Run(job + Flags{"--role=trainer", "--timeout_secs=1"});
    EXPECT_EQ(trainer.status, 2) << trainer;
    EXPECT_THAT(trainer.err,
                HasSubstr(fmt::format("{} {} admits only clients with a key", role, endpoint)));
  }
}

TEST_F(KeysTest, OneFolderServesLaunchAndBench) {
  const Flags launch = {"launch", "--pservers=2", "--trainers=2", "--pass_num=1", "--key_dir=keys"};
  const Flags bench = {"bench", "--keys=100", "--seconds=0.1", "--key_dir=keys"};
  for (const Flags& command : {launch, bench}) EXPECT_EQ(Run(command).status, 0);
  std::filesystem::remove(cluster_.folder() / "keys/server/allowed/client.public");
  for (const Flags& command : {launch, bench}) ExpectRefused(Run(command), "not allow the key");
}

TEST_F(KeysTest, InspectNeedsAKeyToSeeAServerThatHasThem) {
  const std::string& endpoint = cluster_.endpoint(0);
  Process server({"serve", "--endpoints=" + endpoint, "--key_dir=keys"},
                 {.folder = cluster_.folder().path()});
  server.WaitForOutput("listening");
  const Flags inspect = {"inspect", endpoint, "--timeout_secs=100"};
  EXPECT_THAT(Run(inspect + Flags{"--key_dir=keys/a"}).out, HasSubstr("type: server"));
  ExpectRefused(Run(inspect), "give one with --key_dir");
}

TEST_F(KeysTest, WrongKeyFlagsAreRefused) {
  ExpectRefused(Run({"keygen"}), "--key_dir");
  ExpectRefused(Run({"keygen", "--key_dir=keys"}), "never overwritten");
  const Flags serve = {"serve", "--endpoints=" + cluster_.endpoint(0)};
  ExpectRefused(Run(serve + Flags{"--key_dir="}), "--key_dir");
  ExpectRefused(Run(serve + Flags{"--key_dir=keys/a"}), "no server.secret");
}

// The folder is absent, so neither server ever listens.
TEST_F(KeysTest, KeysLiftTheRefusalToListenBeyondLoopback) {
  const Flags serve = {"serve", "--endpoints=" + cluster_.endpoint(0), "--bind=0.0.0.0"};
  EXPECT_THAT(Run(serve).err, AllOf(HasSubstr("--key_dir"), HasSubstr("--allow_insecure")));
  ExpectRefused(Run(serve + Flags{"--key_dir=absent"}), "absent: found no server.secret");
}

}  // namespace
}  // namespace rowhouse
