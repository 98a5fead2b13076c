// What a client sees of a `serve` that keeps snapshots and is restarted.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "ps/client/client.h"
#include "tests/cluster/cluster.h"
#include "tests/support/errors.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

const TableSpec kCounts = {.name = "counts"};
const std::vector<Key> kKeys = {7};

class Counter {
 public:
  explicit Counter(const std::string& endpoint) : client_(endpoint) {}

  void Add(int times) {
    const std::vector<float> one = {1};
    for (int i = 0; i < times; ++i) client_.Push(table_, kKeys, one, Action::kAdd).Wait();
  }

  float Read() {
    std::vector<float> value(1);
    client_.Pull(table_, kKeys, value).Wait();
    return value[0];
  }

 private:
  Client client_;
  TableHandle table_ = client_.CreateTable(kCounts);
};

class DurableServe : public testing::Test {
 protected:
  void Start(const Flags& flags = {}) {
    server_.emplace(endpoint_, Flags{"--snapshot_dir", folder_ / "snapshots"} + flags);
  }

  int End(int signal) {
    server_->Signal(signal);
    return server_->Wait().status;
  }

  const TempFolder folder_;
  const std::string endpoint_ = FreeEndpoint();
  std::optional<ServeProcess> server_;
};

TEST_F(DurableServe, LetsAClientGoOnAfterSigterm) {
  Start();
  Counter counter(endpoint_);
  for (int round = 1; round <= 3; ++round) {
    counter.Add(5);
    ASSERT_EQ(End(SIGTERM), 0);
    Start();
    EXPECT_THAT(server_->Output(), HasSubstr("resuming from the snapshot"));
    EXPECT_EQ(counter.Read(), 5 * round);
  }
}

TEST_F(DurableServe, TellsAClientOfPushesThatAKillUndid) {
  Start();
  Counter counter(endpoint_);
  counter.Add(5);
  ASSERT_EQ(End(SIGTERM), 0);
  Start();
  counter.Add(2);
  End(SIGKILL);
  Start();
  EXPECT_THROW(counter.Read(), RolledBackError);
  EXPECT_EQ(Counter(endpoint_).Read(), 5);
}

TEST_F(DurableServe, SavesByItself) {
  Start({"--snapshot_secs=0.05"});
  Counter counter(endpoint_);
  counter.Add(5);
  // Making the table counts as a step.
  ASSERT_TRUE(Eventually([&] { return exists(folder_ / "snapshots/server_0/step_6"); }));
  End(SIGKILL);
  Start();
  EXPECT_EQ(counter.Read(), 5);
}

// It was stopped with one client connected, which had added 5.
TEST_F(DurableServe, ResumesFromTheFirstFormat) {
  std::filesystem::copy("tests/cluster/format_1/serve", folder_ / "snapshots",
                        std::filesystem::copy_options::recursive);
  Start();
  EXPECT_THAT(RunProcess({"inspect", endpoint_}).out, HasSubstr("clients: 1"));
  EXPECT_EQ(Counter(endpoint_).Read(), 5);
}

TEST_F(DurableServe, OneOfTwoThatLostItsFolderRefusesClientsUntilTheLossIsAccepted) {
  const std::string second = FreeEndpoint();
  const std::string both = endpoint_ + "," + second;
  const Flags flags = {"--snapshot_dir", folder_ / "snapshots", "--endpoints", both};
  Start(flags);
  {
    ServeProcess first_run(second, flags);
    Counter(both).Add(5);
  }
  // It was killed, and has only the snapshot of its start: that is no lost folder.
  {
    const ServeProcess second_run(second, flags);
    Counter(both).Read();
  }
  {
    const ServeProcess forgetful(second, {"--endpoints", both});
    EXPECT_THAT(ErrorOf([&] { Counter(both).Read(); }), HasSubstr("shard 1 of 2 has no snapshot"));
  }
  std::filesystem::remove_all(folder_ / "snapshots/server_1");
  for (int run = 0; run < 2; ++run) {
    ServeProcess empty(second, flags);
    EXPECT_THAT(ErrorOf([&] { Counter(both).Read(); }),
                testing::ContainsRegex("shard 1 of 2 has no snapshot.*--accept_loss"));
    empty.Signal(SIGTERM);
    EXPECT_EQ(empty.Wait().status, 0);
  }
  const ServeProcess accepting(second, flags + Flags{"--accept_loss"});
  Counter(both).Add(1);
}

TEST_F(DurableServe, OneOfTwoNeverFallsBackOnTheEmptySnapshotOfItsStart) {
  const std::string second = FreeEndpoint();
  const std::string both = endpoint_ + "," + second;
  const Flags flags = {"--snapshot_dir", folder_ / "snapshots", "--endpoints", both};
  const ServeProcess other(second, flags);
  Start(flags);
  Counter(both).Read();
  ASSERT_EQ(End(SIGTERM), 0);
  std::filesystem::resize_file(folder_ / "snapshots/server_0/step_1/label.sst", 10);
  const auto before = HashesOfFiles(folder_ / "snapshots/server_0");
  const ProcessResult result = RunProcess(Flags{"serve", "--current_endpoint", endpoint_} + flags);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("no snapshot is usable"));
  EXPECT_EQ(HashesOfFiles(folder_ / "snapshots/server_0"), before);
}

// Joins a barrier as its only member, says so, and stays.
[[noreturn]] void BeAMember(const std::string& endpoint, const Path& sign) {
  Client client(endpoint);
  client.Barrier("group", 1, 0).Wait();
  PublishFile(SystemDisk(), sign, "");
  for (;;) pause();
}

TEST_F(DurableServe, GivesAKilledMembersPlaceInABarrierToItsRestartButNotALiveOnes) {
  Start({"--timeout_secs=1000"});
  const pid_t member = fork();
  if (member == 0) BeAMember(endpoint_, folder_ / "joined");
  EXPECT_TRUE(Eventually([&] { return exists(folder_ / "joined"); }));
  const auto join = [&] {
    return ErrorOf<Error>([&] { Client(endpoint_).Barrier("group", 1, 0).Wait(); });
  };
  EXPECT_THAT(join(), HasSubstr("another client is member 0"));
  kill(member, SIGKILL);
  waitpid(member, nullptr, 0);
  EXPECT_TRUE(Eventually([&] { return join() == "no error"; }));
}

}  // namespace
}  // namespace rowhouse
