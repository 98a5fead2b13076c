#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ps/client/client.h"
#include "tests/support/files.h"
#include "tests/tools/cli/serve_process.h"
#include "tools/inspect/frame.h"

namespace rowhouse {
namespace {

using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using namespace std::chrono_literals;

// Two seconds of a server with 100 requests, of which 2 are slow.
Sighting Busy(const std::string& endpoint, uint64_t staleness) {
  ServerReport before{.clients = 2,
                      .tables = {{{{"name", "a\tb"}}, 10, 3'000'000, 7, 100, 100}},
                      .trainers = {{1, 20}},
                      .uptime = 5s};
  for (int i = 0; i < 1000; ++i) before.requests.Add(1s);
  ServerReport now = before;
  now.uptime += 2s;
  now.received_bytes += 5'000'000;
  now.tables[0].pulled_rows += 600;
  now.trainers = {{1, 30, staleness}};
  now.snapshot = {40, 12s};
  for (int i = 0; i < 100; ++i) now.requests.Add(i < 98 ? 40us : 4ms);
  return {endpoint, before, now};
}

TEST(Watch, AFrameHasTheRatesBetweenTwoReportsAndTheSumOfTheServers) {
  std::vector<Sighting> servers = {
      Busy("one:1", 1), Busy("two:2", 4), {"dead:3"}, Busy("new:4", 0)};
  servers[3].now = {.uptime = 1s};
  const Json frame = Json::parse(ShowFrame(servers, true));
  EXPECT_EQ(frame["servers"][0], Json::parse(R"({"endpoint": "one:1", "up": true, "clients": 2,
      "requests_per_second": 50, "p50_seconds": 5e-5, "p99_seconds": 5e-3,
      "received_bytes_per_second": 2.5e6, "sent_bytes_per_second": 0, "snapshot_step": 40,
      "snapshot_age_seconds": 12})"));
  EXPECT_EQ(frame["servers"][2]["up"], false);
  EXPECT_EQ(frame["servers"][3]["sent_bytes_per_second"], nullptr);
  EXPECT_EQ(frame["tables"], Json::parse(R"([{"name": "a\tb", "rows": 20, "bytes": 6000000,
      "step": 7, "pulled_rows_per_second": 600, "pushed_rows_per_second": 0}])"));
  EXPECT_EQ(frame["trainers"], Json::parse(R"([{"trainer": 1, "step": 30, "steps_per_second": 5,
      "staleness_steps": 4, "silence_seconds": 0}])"));
  EXPECT_THAT(ShowFrame(servers, false),
              ContainsRegex("one:1 +true +2 +50 +0.05 +5.0 +2.5 +0.0 +40 +12\n.*"
                            "a\\\\tb +20 +6.0 +7 +600 +0\n.*staleness.*\n +1 +30 +5.0 +4 "));
}

TEST(Watch, GivesAnObjectALineUntilTheLastServerHasEnded) {
  ServeProcess first;
  ServeProcess second;
  Process watch({"inspect", first.endpoint() + "," + second.endpoint(), "--watch", "--json"});
  watch.WaitForOutput(R"("tables":[])");
  Client client(second.endpoint());
  client.CreateTable({.name = "late", .kind = TableKind::kDense, .rows = 5});
  first.Signal(SIGKILL);
  watch.WaitForOutput(R"("up":false)");
  watch.WaitForOutput(R"({"name":"late","rows":5,"bytes":20,)");
  second.Signal(SIGTERM);
  const ProcessResult result = watch.Wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("no server answers any more"));
  std::istringstream lines(result.out);
  for (std::string line; std::getline(lines, line);)
    EXPECT_EQ(Json::parse(line)["servers"].size(), 2);
}

TEST(Watch, RedrawsOnlyOnATerminalAndEndsWellOnCtrlC) {
  const ServeProcess server;
  const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  ASSERT_EQ(unlockpt(terminal.get()), 0);
  Process drawn({"-c", R"(exec "$0" inspect --watch --timeout_secs=100 "$1" >"$2")",
                 RowhouseBinary(), server.endpoint(), ptsname(terminal.get())},
                {.program = "sh"});
  Process piped({"inspect", "--watch", "--timeout_secs=100", server.endpoint()});
  std::string screen;
  EXPECT_TRUE(Eventually([&] {
    std::array<char, 1024> piece;
    screen.append(piece.data(),
                  std::max<ssize_t>(read(terminal.get(), piece.data(), piece.size()), 0));
    return testing::Value(screen, ContainsRegex("^\x1b\\[H\x1b\\[J.*requests/s.*\x1b\\[H"));
  })) << screen;
  EXPECT_TRUE(Eventually(
      [&] { return testing::Value(piped.Output(), ContainsRegex("requests/s.*requests/s")); }));
  for (Process* watch : {&drawn, &piped}) {
    watch->Signal(SIGINT);
    const ProcessResult result = watch->Wait();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(result.out.find('\x1b'), std::string::npos);
  }
}

TEST(Watch, FailsWithoutAServer) {
  const TempFolder folder;
  EXPECT_EQ(RunProcess({"inspect", "--watch", folder.path()}).status, 2);
  const ProcessResult result =
      RunProcess({"inspect", "--watch", FreeEndpoint(), "--timeout_secs=0.2"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("did not answer"));
}

}  // namespace

}  // namespace rowhouse
