#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <thread>

#include "ps/client/client.h"
#include "ps/server/serve.h"
#include "tests/cluster/cluster.h"
#include "tests/tools/cli/serve_process.h"
#include "tools/metrics/endpoint.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using namespace std::chrono_literals;

constexpr const char* kForEver = "--pass_num=100000";

uint16_t FreePort() { return ParseEndpoint(FreeEndpoint()).port; }
std::string MetricsAt(uint16_t port) {
  return fmt::format("--metrics_endpoint=127.0.0.1:{}", port);
}

// `call` is bind or connect. Not valid if that fails.
Descriptor SocketAt(uint16_t port, int (*call)(int, const sockaddr*, socklen_t)) {
  Descriptor own(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (call(own.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) return {};
  return own;
}

// The whole reply, or nothing if nobody listens.
std::string Http(uint16_t port, std::string_view request, std::string_view headers = "") {
  const Descriptor line = SocketAt(port, connect);
  const std::string bytes = fmt::format("{} HTTP/1.1\r\nHost: test\r\n{}\r\n", request, headers);
  send(line.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  std::string reply;
  std::array<char, 4096> piece;
  for (ssize_t got; (got = read(line.get(), piece.data(), piece.size())) > 0;)
    reply.append(piece.data(), got);
  return reply;
}

bool BecomesHealthy(uint16_t port) {
  return Eventually([&] { return Http(port, "GET /healthz").starts_with("HTTP/1.1 200"); });
}

struct Scrape {
  // NaN if there is no such series.
  double operator[](const std::string& series) const {
    const size_t at = text.find("\n" + series + " ");
    return at == std::string::npos ? NAN : std::stod(text.substr(at + series.size() + 2));
  }

  std::string text;
};

// The first scrape in which the series has reached a value.
Scrape Once(uint16_t port, const std::string& series, double least = 0) {
  Scrape scrape;
  const auto reached = [&] { return (scrape = {Http(port, "GET /metrics")})[series] >= least; };
  if (!Eventually(reached))
    throw Error(fmt::format("{} stayed below {}:\n{}", series, least, scrape.text));
  return scrape;
}

TEST(Metrics, CountWhatWasPushedAndPulled) {
  const uint16_t port = FreePort();
  const ServeProcess server(FreeEndpoint(), {MetricsAt(port)});
  Client client(server.endpoint());
  const TableHandle table = client.CreateTable({.name = "t", .width = 1000});
  client.CreateTable({.name = "a\"}\n\\é\xff", .kind = TableKind::kDense, .rows = 5});
  const Scrape before = Once(port, "rowhouse_clients");

  const std::vector<Key> keys = {1, 2, 3};
  std::vector<float> values(3000, 1);
  for (int step = 0; step < 4; ++step) client.Push(table, keys, values).Wait();
  for (int pull = 0; pull < 7; ++pull) client.Pull(table, keys, values).Wait();
  const Scrape after = Once(port, "rowhouse_clients");
  const auto growth = [&](const std::string& series) { return after[series] - before[series]; };
  EXPECT_EQ(after["rowhouse_clients"], 1);
  EXPECT_EQ(after[R"(rowhouse_table_pushed_rows_total{table="t"})"], 12);
  EXPECT_EQ(after[R"(rowhouse_table_pulled_rows_total{table="t"})"], 21);
  EXPECT_EQ(after[R"(rowhouse_table_rows{table="t"})"], 3);
  EXPECT_EQ(after[R"(rowhouse_table_step{table="t"})"], 4);
  EXPECT_EQ(after[R"(rowhouse_table_memory_bytes{table="a\"}\n\\é\\xff"})"], 20) << after.text;
  EXPECT_EQ(growth("rowhouse_request_duration_seconds_count"), 11);
  EXPECT_EQ(growth(R"(rowhouse_request_duration_seconds_bucket{le="100"})"), 11);
  EXPECT_GT(growth("rowhouse_request_duration_seconds_sum"), 0);
  // With the frames around the values, and any heartbeats.
  EXPECT_NEAR(growth("rowhouse_received_bytes_total"), 4 * 12'000 + 6000, 6000);
  EXPECT_NEAR(growth("rowhouse_sent_bytes_total"), 7 * 12'000 + 6000, 6000);

  values[0] = NAN;
  EXPECT_THROW(client.Push(table, keys, values).Wait(), Error);
  EXPECT_EQ(Once(port, "rowhouse_not_finite_pushes_total", 1)["rowhouse_not_finite_pushes_total"],
            1);
  EXPECT_THAT(Http(port, "GET /other"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(Http(port, "DELETE /metrics"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(Http(port, "HEAD /healthz?probe"), testing::MatchesRegex("HTTP/1.1 200.*\r\n\r\n"));
}

TEST(Metrics, ASnapshotsAgeCountsFromItsWritingEvenAfterARestart) {
  const TempFolder folder;
  const uint16_t port = FreePort();
  const Flags flags = {MetricsAt(port), "--snapshot_dir", folder.path(), "--snapshot_steps=3"};
  {
    const ServeProcess server(FreeEndpoint(), flags);
    EXPECT_THAT(Once(port, "rowhouse_clients").text, Not(HasSubstr("snapshot")));
    Client client(server.endpoint());
    const TableHandle table =
        client.CreateTable({.name = "t", .kind = TableKind::kDense, .rows = 1});
    const std::vector<float> value = {1};
    for (int push = 0; push < 2; ++push) client.Push(table, value).Wait();
    const Scrape scrape = Once(port, "rowhouse_snapshot_step");
    EXPECT_EQ(scrape["rowhouse_snapshot_step"], 3);
    EXPECT_LT(scrape["rowhouse_snapshot_age_seconds"], 1000);
  }
  for (const auto& file : std::filesystem::directory_iterator(folder / "server_0/step_3")) {
    std::filesystem::last_write_time(file, file.last_write_time() - 5h);
  }
  const ServeProcess restarted(FreeEndpoint(), flags);
  EXPECT_NEAR(Once(port, "rowhouse_clients")["rowhouse_snapshot_age_seconds"], 5 * 3600 + 500, 500);
}

TEST(Metrics, AStoppedTrainerFallsBehindByTheStalenessAllowed) {
  const Cluster cluster(1, 2);
  // No pass ends, and so no barrier holds the other trainer earlier.
  cluster.folder().Write("train_data/rows.csv", IdRows(400'000));
  const Flags flags = {"--strategy=ssp", "--staleness=3", "--batch_size=1", "--print_batch=1000000",
                       "--timeout_secs=200"};
  const uint16_t port = FreePort();
  const auto server = cluster.Server(0, flags + Flags{MetricsAt(port)});
  const auto runner = cluster.Trainer(0, flags);
  const auto straggler = cluster.Trainer(1, flags);
  const auto of = [](int trainer, const char* name) {
    return fmt::format(R"(rowhouse_trainer_{}{{trainer="{}"}})", name, trainer);
  };
  Once(port, of(1, "steps_total"), 10);
  straggler->Signal(SIGSTOP);

  Once(port, of(1, "silence_seconds"), 1);
  const Scrape held = Once(port, of(1, "staleness_steps"), 3);
  EXPECT_EQ(held[of(1, "staleness_steps")], 3);
  EXPECT_EQ(held[of(0, "staleness_steps")], 0);
  EXPECT_EQ(held[of(0, "steps_total")], held[of(1, "steps_total")] + 3);
  Process watch({"inspect", "--watch", "--json", "--timeout_secs=100", cluster.endpoint(0)});
  watch.WaitForOutput(R"("steps_per_second":0.0,"staleness_steps":3,)");
  straggler->Signal(SIGCONT);
  Once(port, of(1, "steps_total"), held[of(1, "steps_total")] + 10);
}

TEST(Metrics, FollowALocalRunAndASimulation) {
  const Cluster cluster;
  const uint16_t port = FreePort();
  const Flags flags = {MetricsAt(port), "--test_dir=test_data", "--hid_dim=8", kForEver,
                       "--snapshot_steps=40"};
  const auto run = cluster.Start(flags + Flags{"--snapshot_dir=snapshots"});
  Once(port, "rowhouse_snapshot_step", 40);
  const Scrape scrape = Once(port, "rowhouse_training_epochs", 2);
  const double steps = scrape["rowhouse_training_steps_total"];
  EXPECT_NEAR(scrape["rowhouse_training_epochs"], steps / 40, 1);
  EXPECT_NEAR(scrape["rowhouse_training_progress_ratio"] * 100'000, steps / 40, 0.1);
  EXPECT_EQ(scrape["rowhouse_training_examples_total"], 5 * steps);
  EXPECT_EQ(scrape["rowhouse_training_step_duration_seconds_count"], steps);
  EXPECT_GT(scrape["rowhouse_training_loss_total"], 0);
  EXPECT_GT(scrape["rowhouse_training_test_accuracy_ratio"], 0);
  run->Signal(SIGKILL);
  run->Wait();

  const Process simulation({"simulate", "--trainers=2", "--hid_dim=8", kForEver, MetricsAt(port)},
                           {.folder = cluster.folder().path()});
  const Scrape both = Once(port, "rowhouse_training_epochs", 2);
  EXPECT_NEAR(both["rowhouse_training_epochs"], both["rowhouse_training_steps_total"] / 40, 1);
}

void ExpectNothingAboutTheData(const Scrape& scrape) {
  for (const char* secret : {"loss", "examples", "duration"})
    EXPECT_THAT(scrape.text, Not(HasSubstr(secret)));
}

TEST(Metrics, APrivateTrainerShowsOnlyItsProgress) {
  const Cluster cluster;
  const uint16_t port = FreePort();
  const auto run = cluster.Start({MetricsAt(port), "--hid_dim=8", "--dp_sigma=1", kForEver});
  ExpectNothingAboutTheData(Once(port, "rowhouse_training_steps_total", 5));
}

// The first of so many ports in a row, which are held as a ReservedPort holds its own.
uint16_t FreePorts(size_t count, std::vector<Descriptor>& held) {
  for (;;) {
    const uint16_t first = FreePort();
    held.clear();
    for (size_t i = 1; i < count; ++i) held.push_back(SocketAt(first + i, bind));
    const auto share = [on = 1](const Descriptor& own) {
      return setsockopt(own.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0;
    };
    if (std::ranges::all_of(held, share)) return first;
  }
}

TEST(Metrics, LaunchGivesEveryRoleAPort) {
  for (const bool secure : {false, true}) {
    const Cluster cluster;
    std::vector<Descriptor> held;
    const uint16_t first = FreePorts(6, held);
    Process launch(
        {"launch", "--trainers=3", "--readers=1", "--strategy=fedavg", "--rounds=100000",
         "--hid_dim=8", fmt::format("--secure_aggregation={}", secure), MetricsAt(first)},
        {.folder = cluster.folder().path()});
    for (int i = 0; const char* name :
                    {"pserver 0", "scheduler", "trainer 0", "trainer 1", "trainer 2", "reader 0"}) {
      launch.WaitForOutput(fmt::format("{} are at http://127.0.0.1:{}/metrics", name, first + i++));
    }
    const Scrape scheduler = Once(first + 1, "rowhouse_training_epochs", 2);
    const Scrape trainer = Once(first + 4, "rowhouse_training_epochs", 2);
    Once(first, R"(rowhouse_table_step{table="text_emb"})", 2);
    Once(first + 5, "rowhouse_sent_bytes_total", 1000);
    if (secure) {
      ExpectNothingAboutTheData(scheduler);
      ExpectNothingAboutTheData(trainer);
    } else {
      EXPECT_GT(trainer["rowhouse_training_loss_total"], 0);
      EXPECT_GE(scheduler["rowhouse_training_examples_total"], 200);
    }
  }
}

TEST(Metrics, RefuseAPortThatIsTakenOrOpenToStrangers) {
  const Cluster cluster;
  const ServeProcess other;
  const std::string taken = "--metrics_endpoint=" + other.endpoint();
  const std::vector<std::pair<Flags, std::string>> cases = {
      {{"train", taken}, "the port is taken"},
      {{"serve", "--endpoints=" + FreeEndpoint(), taken}, "the port is taken"},
      {{"train", "--metrics_endpoint=9100"}, "9100"},
      {{"train", "--bind=127.0.0.1", fmt::format("--metrics_endpoint=0.0.0.0:{}", FreePort())},
       "beyond loopback"},
      {{"launch", MetricsAt(65535)}, "choose a lower one"}};
  for (const auto& [command, cause] : cases) {
    const ProcessResult result = RunProcess(command, {.folder = cluster.folder().path()});
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err,
                testing::MatchesRegex("rowhouse: --metrics_endpoint: [^\n]*" + cause + "[^\n]*\n"));
  }
}

TEST(Health, IsGoodWhileAProcessWaitsForPeersAndTakesNoSignal) {
  const Cluster cluster(1, 2);
  const std::string scheduler = "--scheduler_endpoint=" + FreeEndpoint();
  const Flags patient = {"--startup_timeout_secs=1000"};
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::array ports = {FreePort(), FreePort()};
    const std::array processes = {
        cluster.Server(0, patient + Flags{MetricsAt(ports[0])}),
        cluster.Start(patient + Flags{"--role=auto", scheduler, MetricsAt(ports[1])})};
    for (size_t i = 0; i < ports.size(); ++i) {
      ASSERT_TRUE(BecomesHealthy(ports[i])) << processes[i]->Output();
      EXPECT_THAT(Http(ports[i], "GET /healthz", "Range: bytes=0-0\r\n"),
                  StartsWith("HTTP/1.1 206"));
      processes[i]->Signal(signal);
      EXPECT_THAT(processes[i]->Wait().err, testing::EndsWith("rowhouse: interrupted\n"));
    }
  }
}

TEST(Health, IsGoodWhileAProcessWaitsForDataAndTakesNoSignal) {
  const Cluster cluster;
  const Path pipe = cluster.folder() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const auto port = FreePort();
  const auto process = cluster.Start({"--input", pipe, MetricsAt(port)});
  ASSERT_TRUE(BecomesHealthy(port)) << process->Output();
  // Again and again, since a signal that comes just before the pipe is opened breaks nothing.
  EXPECT_TRUE(Eventually([&] {
    process->Signal(SIGTERM);
    return !process->Running();
  }));
  EXPECT_THAT(process->Wait().err, testing::EndsWith("rowhouse: interrupted\n"));
}

TEST(Health, AClosedPipeStillEndsTheRun) {
  const Cluster cluster;
  const ProcessResult result =
      RunProcess({"-c", R"("$0" "$@" | head -n 100 >/dev/null; exit "${PIPESTATUS[0]}")",
                  RowhouseBinary(), kForEver, "--hid_dim=8", MetricsAt(FreePort())},
                 {.program = "bash", .folder = cluster.folder().path()});
  EXPECT_EQ(result.status, 128 + SIGPIPE) << result;
}

// Nothing ever comes, and the first wait lasts until it is ended.
struct StuckTransport : Transport {
  void Send(Peer /*to*/, const Message& /*message*/) override {}
  std::optional<Envelope> Receive(Duration /*patience*/) override {
    free.wait(false);
    return std::nullopt;
  }

  std::atomic<bool> free = false;
};

TEST(Health, FailsWhileAServersLoopStandsStill) {
  const uint16_t port = FreePort();
  // Never freed, since the endpoint serves it until the process ends.
  Monitor& monitor = *new Monitor;
  ServeMetrics({"127.0.0.1", port}, monitor);
  EXPECT_THAT(Http(port, "GET /healthz"), StartsWith("HTTP/1.1 200"));
  StuckTransport transport;
  std::atomic<bool> stop = false;
  const std::jthread loop(
      [&] { Serve({.timeout = 500ms}, transport, {.stop = &stop, .window = &monitor.server}); });
  EXPECT_TRUE(Eventually([&] { return Http(port, "GET /healthz").starts_with("HTTP/1.1 503"); }));
  EXPECT_THAT(Http(port, "GET /metrics"), HasSubstr("process_cpu_seconds_total"));
  transport.free = true;
  transport.free.notify_all();
  EXPECT_TRUE(BecomesHealthy(port));
  stop = true;
}

}  // namespace

}  // namespace rowhouse
