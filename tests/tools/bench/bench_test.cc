// That the benchmarks do the work they report. How fast it goes is no test's business.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <map>
#include <numeric>
#include <set>

#include "tests/support/errors.h"
#include "tests/support/process.h"
#include "tools/bench/sparse_workload.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

// How often each rank comes in some batches, each of which must hold distinct keys of the table.
std::vector<double> CountRanks(uint64_t rows, uint32_t batch, Distribution distribution,
                               int batches) {
  std::map<Key, uint64_t> ranks;
  for (uint64_t rank = 0; rank < rows; ++rank) ranks[KeyOfRank(rank)] = rank;
  KeyStream stream(rows, batch, distribution);
  std::vector<double> counts(rows);
  for (int i = 0; i < batches; ++i) {
    const std::span<const Key> keys = stream.Next();
    EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), batch);
    for (const Key key : keys) ++counts[ranks.at(key)];
  }
  return counts;
}

TEST(KeyStream, UniformKeysCoverTheTableEvenly) {
  for (const double count : CountRanks(1003, 50, Distribution::kUniform, 4000)) {
    EXPECT_NEAR(count, 200, 70);
  }
}

TEST(KeyStream, AZipfKeysChanceFallsWithItsRank) {
  const std::vector<double> counts = CountRanks(4096, 64, Distribution::kZipf, 4000);
  EXPECT_EQ(counts[0], 4000);
  EXPECT_GT(*std::min_element(counts.begin(), counts.begin() + 2048), 0);
  // Under Zipf's law every doubling of the rank holds as many draws.
  const auto octave = [&](int first) {
    return std::accumulate(counts.begin() + first, counts.begin() + 2L * first, 0.0);
  };
  for (const int first : {32, 128, 512}) EXPECT_NEAR(octave(first) / octave(2048), 1, 0.1);
}

TEST(KeyStream, ABatchMayBeOneKeyOrTheWholeTable) {
  for (const Distribution distribution : {Distribution::kUniform, Distribution::kZipf}) {
    EXPECT_THAT(CountRanks(37, 37, distribution, 2), testing::Each(2));
    EXPECT_THAT(CountRanks(1, 1, distribution, 2), testing::Each(2));
  }
}

// Answers at once, and stores nothing.
class IdleService final : public RowService {
 public:
  pid_t server() const override { return getpid(); }
  bool rounds() const override { return true; }
  void Assign(std::span<const Key> /*keys*/, std::span<const float> /*rows*/) override {}
  void Pull(std::span<const Key> /*keys*/, std::span<float> rows) override {
    std::ranges::fill(rows, 0);
  }
  void Push(std::span<const Key> /*keys*/, std::span<float> /*rows*/) override {}
};

TEST(Workload, AServerThatDropsPushesGetsNoFigure) {
  IdleService idle;
  EXPECT_THAT(ErrorOf<Error>([&] { MeasureThroughput(idle, {.keys = 5000, .seconds = 0.01}); }),
              HasSubstr("the server holds 0 where the benchmark's pushes add up to"));
}

double FigureIn(const ProcessResult& result, const std::string& name) {
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, MatchesRegex(R"(\{("[a-z0-9_]+":[0-9.]+,?)+\})"
                                       "\n"));
  const size_t place = result.out.find('"' + name + "\":");
  return place == std::string::npos ? -1 : std::stod(result.out.substr(place + name.size() + 3));
}

ProcessResult Bench(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"bench", "--seconds=0.05", "--json"});
  return RunProcess(arguments);
}

TEST(BenchCommand, SparseCountsTheServersMemoryWhichHalvesWithThePrecision) {
  const ProcessResult full = Bench({"sparse", "--dim=128", "--keys=200000"});
  EXPECT_GT(FigureIn(full, "keys_per_cpu_second"), 0);
  EXPECT_GT(FigureIn(full, "keys_per_second"), 0);
  EXPECT_NEAR(FigureIn(full, "server_bytes_per_row"), 512 + 50, 50);
  const ProcessResult half = Bench({"sparse", "--dim=128", "--keys=200000", "--precision=bf16",
                                    "--wire_precision=fp16", "--distribution=zipf", "--threads=2"});
  EXPECT_NEAR(FigureIn(half, "server_bytes_per_row"), 256 + 50, 50);
}

TEST(BenchCommand, DenseAndLatencyGiveTheirFigures) {
  EXPECT_GT(FigureIn(Bench({"dense", "--megabytes=2"}), "bytes_per_cpu_second"), 0);
  const ProcessResult latency = Bench({"latency", "--keys=1000"});
  EXPECT_GT(FigureIn(latency, "median_microseconds"), 0);
  EXPECT_GE(FigureIn(latency, "p99_microseconds"), FigureIn(latency, "median_microseconds"));
}

TEST(BenchCommand, RefusesSenselessSizes) {
  const std::vector<std::vector<std::string>> commands = {{"sparse", "--dim=0"},
                                                          {"sparse", "--keys=-1"},
                                                          {"--keys=10", "--batch=11"},
                                                          {"--dim=100000", "--keys=4000000000"},
                                                          {"sparse", "--seconds=0"},
                                                          {"sparse", "--megabytes=4"},
                                                          {"dense", "--megabytes=1000000"},
                                                          {"dense", "--keys=5"},
                                                          {"sparse", "--precision=int8"},
                                                          {"--threads=1", "quick"}};
  for (const std::vector<std::string>& command : commands) {
    const ProcessResult result = Bench(command);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(command[1].substr(0, command[1].find('='))));
  }
}

TEST(BenchCommand, LeavesNoServerHoweverItEnds) {
  for (const int signal : {SIGINT, SIGKILL}) {
    Process bench({"bench", "--keys=5000", "--seconds=600"});
    const std::string children = fmt::format("/proc/{0}/task/{0}/children", bench.pid());
    std::string server;
    ASSERT_TRUE(Eventually([&] { return !(std::ifstream(children) >> server).fail(); }));
    bench.Signal(signal);
    // A process that has ended has no program, even before it is reaped.
    EXPECT_TRUE(Eventually([&] { return !std::filesystem::exists("/proc/" + server + "/exe"); }));
    EXPECT_NE(bench.Wait().status, 0);
  }
}

TEST(ZmqFloor, GivesAFigureForEachKindOfTraffic) {
  const ProcessOptions floor = {.program = std::filesystem::absolute("tools/bench/zmq_floor")};
  EXPECT_GT(FigureIn(RunProcess({"sparse", "16", "100", "0.05"}, floor), "keys_per_cpu_second"), 0);
  EXPECT_GT(FigureIn(RunProcess({"dense", "4", "8", "0.05"}, floor), "bytes_per_cpu_second"), 0);
  EXPECT_GT(FigureIn(RunProcess({"latency", "16", "1", "0.05"}, floor), "p99_microseconds"), 0);
  EXPECT_EQ(RunProcess({"sparse", "0", "100", "0.05"}, floor).status, 2);
}

}  // namespace
}  // namespace rowhouse
