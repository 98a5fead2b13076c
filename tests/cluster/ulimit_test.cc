// Commands under the limits that a shell or a batch system sets.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <numeric>

#include "ps/client/client.h"
#include "tests/cluster/cluster.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

const TableSpec kWide = {.name = "wide", .width = 1024};
constexpr size_t kRowsInAPush = 4096;  // 16 MiB

class Limited : public testing::Test {
 protected:
  // Runs `rowhouse FLAGS` after that line of shell.
  std::unique_ptr<Process> Start(const std::string& before, const Flags& flags,
                                 size_t leash = 0) const {
    return std::make_unique<Process>(
        Flags{"-c", before + R"(; exec "$0" "$@")", RowhouseBinary()} + flags,
        ProcessOptions{.program = "bash", .folder = cluster_.folder().path(), .leash = leash});
  }

  std::unique_ptr<Process> Serve(const std::string& before) const {
    return Start(before, {"serve", "--endpoints", endpoint(), "--snapshot_dir=snapshots"});
  }

  static void Push(Client& client, size_t number) {
    std::vector<Key> keys(kRowsInAPush);
    std::iota(keys.begin(), keys.end(), number * kRowsInAPush);
    client.Push(client.CreateTable(kWide), keys, std::vector<float>(keys.size() * kWide.width, 1))
        .Wait();
  }

  const std::string& endpoint() const { return cluster_.endpoint(0); }

  const Cluster cluster_;
};

// One arena for malloc, so that the address space is the same on any machine.
const std::string kSmallMemory = "export MALLOC_ARENA_MAX=1; ulimit -v ";

TEST_F(Limited, AServerRefusesWhatItsAddressSpaceCannotHoldAndLosesNothing) {
  auto server = Serve(kSmallMemory + "600000");
  size_t pushes = 0;
  {
    Client client(endpoint());
    const std::vector<Key> key = {1};
    for (int i = 0; i < 200; ++i) {
      client.Push(client.CreateTable({.name = std::to_string(i)}), key, std::vector{1.0F}).Wait();
    }
    const std::string refusal = ErrorOf<Error>([&] {
      for (; pushes < 100; ++pushes) Push(client, pushes);
    });
    EXPECT_THAT(refusal, HasSubstr("ulimit -v"));
    EXPECT_GT(pushes, 4);
    Push(client, 0);
  }
  server->Signal(SIGTERM);
  ASSERT_EQ(server->Wait().status, 0) << server->Output();

  const auto before = HashesOfFiles(cluster_.folder() / "snapshots");
  const ProcessResult smaller = Serve(kSmallMemory + "400000")->Wait();
  EXPECT_EQ(smaller.status, 1);
  EXPECT_THAT(smaller.err, HasSubstr("cannot be restored, and nothing was deleted"));
  EXPECT_EQ(HashesOfFiles(cluster_.folder() / "snapshots"), before);

  server = Serve(":");
  Client client(endpoint());
  size_t rows = 0;
  client.Scan(client.CreateTable(kWide), [&](auto keys, auto /*values*/) { rows += keys.size(); });
  EXPECT_GE(rows, pushes * kRowsInAPush);
}

TEST_F(Limited, AServerWhoseLastSnapshotFailsSaysWhy) {
  const auto server = Serve("ulimit -f 1000");
  Client client(endpoint());
  Push(client, 0);
  server->Signal(SIGTERM);
  const ProcessResult result = server->Wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::ContainsRegex("rowhouse: the last snapshot failed.*too large"));
}

TEST_F(Limited, ARunWhoseLastSnapshotFailsSaysWhy) {
  const auto run =
      Start("ulimit -f 100", {"--snapshot_dir=snapshots", "--batch_size=1", "--print_batch=1"},
            /*leash=*/8192);
  ASSERT_TRUE(Eventually([&] { return run->Held(); }));
  run->Signal(SIGTERM);
  const ProcessResult result = run->Wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("rowhouse: stopped by SIGTERM, but its snapshot failed"));
}

TEST_F(Limited, AModelThatIsTooLargeForAFileIsOneLineAndLeavesNothing) {
  const ProcessResult result = Start("ulimit -f 100", {"--pass_num=1"})->Wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::MatchesRegex("rowhouse: [^\n]*File too large\n"));
  EXPECT_TRUE(is_empty(cluster_.folder() / "model_"));
}

TEST_F(Limited, ServersOfOneMachineShareItsMemory) {
  const auto megabytes_with = [&](int count) {
    std::vector<std::string> endpoints(count);
    std::ranges::generate(endpoints, FreeEndpoint);
    const std::string all = fmt::format("{}", fmt::join(endpoints, ","));
    std::vector<std::unique_ptr<Process>> servers;
    servers.reserve(count);
    for (const std::string& own : endpoints) {
      servers.push_back(Start(fmt::format("export ROWHOUSE_LAUNCHED_SERVERS={}", count),
                              {"serve", "--endpoints", all, "--current_endpoint", own}));
    }
    const std::string error = ErrorOf<Error>([&] {
      Client(all).CreateTable({"huge", TableKind::kDense, uint64_t{1} << 40, 64});
    });
    constexpr std::string_view kBefore = "would pass the ";
    return std::stoi(error.substr(error.find(kBefore) + kBefore.size()));
  };
  EXPECT_NEAR(3 * megabytes_with(3), megabytes_with(1), 3);
}

TEST_F(Limited, LaunchTellsItsServersHowManyShare) {
  const auto job = Start(
      ":", {"launch", "--pservers=2", "--snapshot_dir=s", "--print_batch=1", "--batch_size=1"},
      /*leash=*/4096);
  job->WaitForOutput("pserver 1 is process ");
  const pid_t pid = LaunchedPid(job->Output(), "pserver 1");
  EXPECT_TRUE(Eventually([&] {
    const std::string variables = ReadFile(fmt::format("/proc/{}/environ", pid), SIZE_MAX);
    return variables.find("ROWHOUSE_LAUNCHED_SERVERS=2") != std::string::npos;
  }));
}

}  // namespace
}  // namespace rowhouse
