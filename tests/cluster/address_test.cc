// How processes find each other: by name, and again after a host has vanished.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/cluster/cluster.h"
#include "tests/support/relay.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

TEST(VanishedHost, IsDialledAgainAndTheJobEndsWithTheSameBytes) {
  for (const Flags& keys : {Flags{}, Flags{"--key_dir=keys"}}) {
    const Cluster cluster;
    ASSERT_EQ(RunProcess({"keygen", "--key_dir", cluster.folder() / "keys"}).status, 0);
    const Flags job = {"--hid_dim=8", "--batch_size=1", "--print_batch=1"};
    ASSERT_EQ(cluster.Start(job)->Wait().status, 0);
    const std::string unbroken = cluster.Weights();
    remove_all(cluster.folder() / "model_");

    const std::string behind = FreeEndpoint();
    Relay relay(cluster.endpoint(0), behind);
    const Flags flags =
        job + keys + Flags{"--snapshot_dir=s", "--snapshot_steps=10", "--timeout_secs=6"};
    auto server = cluster.Server(0, flags + Flags{"--bind", behind});
    const auto trainer = cluster.Trainer(0, flags, /*leash=*/16 << 10);
    ASSERT_TRUE(Eventually([&] { return trainer->Held(); }));
    relay.Silence();
    server->Signal(SIGKILL);
    server->Wait();
    server = cluster.Server(0, flags + Flags{"--bind", behind});
    const ProcessResult result = trainer->Wait();
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("resuming from the snapshot"));
    EXPECT_TRUE(cluster.Weights() == unbroken);
  }
}

class Names : public testing::Test {
 protected:
  std::unique_ptr<Process> Start(const std::string& role, const std::string& host,
                                 const Flags& flags = {}) const {
    return std::make_unique<Process>(
        Flags{"--role", role, "--endpoints", host + port_, "--hid_dim=8", "--pass_num=1"} + flags,
        ProcessOptions{
            .folder = cluster_.folder().path(),
            .environment = {{"LD_PRELOAD", absolute(Path("tests/support/fake_resolver.so"))}}});
  }

  const Cluster cluster_;
  const std::string port_ = cluster_.endpoint(0).substr(cluster_.endpoint(0).find(':'));
};

TEST_F(Names, AMistypedOneIsReportedAtOnceAndInTheEnd) {
  const std::string cause = "cannot find the address of typo.test";
  Start("trainer", "typo.test")
      ->WaitForOutput("waiting up to 600 s for typo.test" + port_ + ": " + cause);
  EXPECT_THAT(Start("trainer", "typo.test", {"--startup_timeout_secs=0.2"})->Wait().err,
              HasSubstr("of the start; " + cause));
}

TEST_F(Names, OneWithOnlyAnIpv6AddressWorks) {
  const auto probe = Start("pserver", "[::1]", {"--startup_timeout_secs=0.1"});
  if (probe->Wait().status == 2) GTEST_SKIP() << "this machine has no IPv6";
  const auto server = Start("pserver", "ipv6-localhost.test");
  const ProcessResult result = Start("trainer", "ipv6-localhost.test")->Wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(server->Wait().err, HasSubstr("listening on [::1]"));
}

TEST_F(Names, TheMachinesOwnIsReachableWithKeysAndWarnsWithout) {
  Start("pserver", "own.test")->WaitForOutput("own.test is 127.0.1.1 here, which no other machine");
  ASSERT_EQ(RunProcess({"keygen", "--key_dir", cluster_.folder() / "keys"}).status, 0);
  const auto server = Start("pserver", "own.test", {"--key_dir=keys"});
  // At another address of this machine.
  EXPECT_EQ(Start("trainer", "127.0.0.1", {"--key_dir=keys"})->Wait().status, 0);
  EXPECT_THAT(server->Wait().err, HasSubstr("listening on 0.0.0.0" + port_));
}

}  // namespace
}  // namespace rowhouse
