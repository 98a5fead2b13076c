#include <algorithm>

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "ps/table/table_set.h"
#include "tools/bench/server_bench.h"
#include "tools/bench/snapshot_bench.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

OptionNames SparseFlags() { return {"dim", "keys", "batch", "distribution", "precision"}; }

Precision PrecisionIn(const CommandFlags& flags, std::string_view flag) {
  return static_cast<Precision>(flags.every[flag].Choice(ValueNames<Precision>()));
}

void CheckFits(const CommandFlags& flags, std::string_view flag, uint64_t bytes) {
  if (bytes <= TableMemoryLimit()) return;
  flags.every[flag].Refuse(fmt::format("that needs {} MB, and this machine has room for {}",
                                       bytes >> 20, TableMemoryLimit() >> 20));
}

SparseWork SparseWorkOf(CommandFlags& flags, uint32_t usual_batch, Precision precision) {
  constexpr int kMostBatchFloats = 1 << 26;
  constexpr uint64_t kIndexBytesPerRow = 24;
  flags.dim.Check(Between(1, kWidestRow));
  flags.keys.Check();
  const auto most_batch = std::min<int64_t>(*flags.keys, kMostBatchFloats / *flags.dim);
  flags.batch.SetDefault(std::to_string(std::min<int64_t>(usual_batch, most_batch)));
  flags.batch.Check(Between(1, static_cast<double>(most_batch)));
  const uint64_t value_bytes = precision == Precision::kFloat32 ? 4 : 2;
  CheckFits(flags, "keys", *flags.keys * (*flags.dim * value_bytes + kIndexBytesPerRow));
  return {.dim = static_cast<uint32_t>(*flags.dim),
          .keys = static_cast<uint64_t>(*flags.keys),
          .batch = static_cast<uint32_t>(*flags.batch),
          .distribution = static_cast<Distribution>(flags.distribution.Choice()),
          .seconds = *flags.seconds};
}

Figures RunBenchmark(CommandFlags& flags, std::string_view benchmark, const BenchSetup& setup) {
  const std::string no_such_flag = fmt::format("`bench {}` has no such flag", benchmark);
  if (benchmark == "dense") {
    flags.every.RefuseIfGiven(SparseFlags(), no_such_flag);
    flags.megabytes.Check();
    const uint64_t bytes = static_cast<uint64_t>(*flags.megabytes) << 20;
    // The table, the client's copy and its gradients.
    CheckFits(flags, "megabytes", 3 * bytes);
    return BenchDense(setup, bytes, *flags.seconds);
  }
  if (benchmark == "snapshot") {
    flags.every.RefuseIfGiven({"megabytes", "wire_precision", "threads", "key_dir", "shared_memory",
                               "seconds", "durable", "fsync"},
                              no_such_flag);
    return BenchSnapshot(SparseWorkOf(flags, *flags.batch, setup.precision), setup.precision);
  }
  if (benchmark != "sparse" && benchmark != "latency") {
    Fail<InputError>("no benchmark is called {}; give sparse, dense, latency or snapshot",
                     Quote(benchmark));
  }
  flags.every.RefuseIfGiven({"megabytes"}, no_such_flag);
  if (benchmark == "latency") return BenchLatency(setup, SparseWorkOf(flags, 1, setup.precision));
  return BenchSparse(setup, SparseWorkOf(flags, *flags.batch, setup.precision));
}

void Bench(CommandFlags& flags, const Operands& operands) {
  flags.every.Check(ProcessFlags());
  flags.seconds.Check();
  const BenchSetup setup{.threads = *flags.threads,
                         .precision = PrecisionIn(flags, "precision"),
                         .wire_precision = PrecisionIn(flags, "wire_precision"),
                         .key_dir = KeyDirOf(flags),
                         .shared_memory = flags.shared_memory.given() && *flags.shared_memory,
                         .durability = flags.ChosenDurability()};
  const Figures figures = RunBenchmark(flags, operands.empty() ? "sparse" : operands[0], setup);
  fmt::print("{}", *flags.json ? ToJson(figures) : ToText(figures));
}

}  // namespace

Command BenchCommand() {
  return {.name = "bench",
          .summary = "Measure pulls and pushes, or snapshots, on this machine",
          .usage = "[sparse|dense|latency|snapshot] [FLAGS]",
          .example = "sparse --dim=16 --keys=1000000 --batch=4096 --seconds=2 --json",
          .flags = AllOf({SparseFlags(),
                          {"megabytes", "wire_precision", "threads", "key_dir", "shared_memory",
                           "durable", "fsync", "seconds", "json"}}),
          .most_operands = 1,
          .run = Bench};
}

}  // namespace rowhouse
