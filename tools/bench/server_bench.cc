#include "tools/bench/server_bench.h"

#include <string>

#include "ps/base/fail.h"
#include "ps/base/floats.h"
#include "ps/base/interrupt.h"
#include "ps/base/scratch_folder.h"
#include "ps/client/client.h"
#include "tools/bench/meter.h"
#include "tools/launch/child.h"
#include "tools/launch/convention.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

Optimizer Sgd() { return {.kind = OptimizerKind::kSgd, .rate = kBenchStep}; }
constexpr float kGradient = -1;

// Returns the process id that a server gives when it listens.
pid_t AwaitListening(Child& server) {
  while (!server.ending()) {
    ThrowIfInterrupted();
    for (const std::string& line : server.ReadLines()) {
      if (line.starts_with(kErrorPrefix)) Fail("server: {}", line.substr(kErrorPrefix.size()));
      if (line.find("listening") != std::string::npos)
        return std::stoi(line.substr(line.rfind(' ')));
    }
  }
  Fail("the server ended before it listened");
}

std::vector<std::string> ServerArguments(const BenchSetup& setup, const ReservedPort& port,
                                         const Path& scratch) {
  std::vector<std::string> arguments = {"serve", "--endpoints=" + port.endpoint(),
                                        fmt::format("--threads={}", setup.threads)};
  if (!setup.key_dir.empty()) arguments.push_back("--key_dir=" + setup.key_dir);
  if (setup.durability != Durability::kNothing)
    arguments.insert(arguments.end(), {"--durable", "--snapshot_dir=" + scratch.native()});
  if (setup.durability == Durability::kPowerCut) arguments.emplace_back("--fsync");
  return arguments;
}

// A server process, and its client.
struct Rig {
  explicit Rig(const BenchSetup& setup)
      : server({.name = "the server", .arguments = ServerArguments(setup, port, scratch.path())}),
        pid(AwaitListening(server)),
        client(port.endpoint(), {.wire_precision = setup.wire_precision,
                                 .key_dir = setup.key_dir,
                                 .shared_memory = setup.shared_memory}),
        rounds(setup.precision != Precision::kFloat32 ||
               setup.wire_precision != Precision::kFloat32) {}

  ScratchFolder scratch;
  ReservedPort port;
  Child server;
  pid_t pid;
  Client client;
  bool rounds;
};

class RowhouseRows final : public RowService {
 public:
  RowhouseRows(const BenchSetup& setup, const SparseWork& work)
      : rig_(setup),
        table_(rig_.client.CreateTable(
            {.name = "rows", .width = work.dim, .optimizer = Sgd(), .precision = setup.precision})),
        gradients_(size_t{work.batch} * work.dim, kGradient) {}

  pid_t server() const override { return rig_.pid; }
  bool rounds() const override { return rig_.rounds; }

  void Assign(std::span<const Key> keys, std::span<const float> rows) override {
    rig_.client.Push(table_, keys, rows, Action::kAssign).Wait();
  }
  void Pull(std::span<const Key> keys, std::span<float> rows) override {
    rig_.client.Pull(table_, keys, rows).Wait();
  }
  void Push(std::span<const Key> keys, std::span<float> /*rows*/) override {
    rig_.client.Push(table_, keys, gradients_).Wait();
  }

 private:
  Rig rig_;
  TableHandle table_;
  Floats gradients_;
};

}  // namespace

Figures BenchSparse(const BenchSetup& setup, const SparseWork& work) {
  RowhouseRows rows(setup, work);
  return MeasureThroughput(rows, work);
}

Figures BenchLatency(const BenchSetup& setup, const SparseWork& work) {
  RowhouseRows rows(setup, work);
  return MeasureLatency(rows, work);
}

Figures BenchDense(const BenchSetup& setup, uint64_t bytes, double seconds) {
  constexpr uint32_t kWidth = 1024;
  Rig rig(setup);
  Floats weights(bytes / sizeof(float));
  const Floats gradients(weights.size(), kGradient);
  const TableHandle table = rig.client.CreateTable({.name = "weights",
                                                    .kind = TableKind::kDense,
                                                    .rows = weights.size() / kWidth,
                                                    .width = kWidth,
                                                    .optimizer = Sgd()});
  float sum = 0;
  const Usage usage = Repeat(rig.pid, seconds, [&] {
    rig.client.Pull(table, weights).Wait();
    rig.client.Push(table, gradients).Wait();
    sum += kBenchStep;
  });
  rig.client.Pull(table, weights).Wait();
  CheckPulled(weights, sum, rig.rounds);
  const double moved = usage.rounds * static_cast<double>(bytes);
  return {{"bytes_per_cpu_second", moved / usage.cpu_seconds()},
          {"bytes_per_second", moved / usage.seconds},
          {"server_cpu_share", usage.server_cpu_seconds / usage.cpu_seconds()}};
}

}  // namespace rowhouse
