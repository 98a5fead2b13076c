// What a client sees of a `serve` that keeps snapshots and is restarted.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "ps/client/client.h"
#include "tests/cluster/cluster.h"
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

}  // namespace
}  // namespace rowhouse
