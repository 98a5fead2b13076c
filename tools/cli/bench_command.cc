#include <algorithm>

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "ps/table/table_set.h"
#include "tools/bench/server_bench.h"
#include "tools/bench/snapshot_bench.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"

DEFINE_int32(dim, 16, "floats in a row");
DEFINE_int64(keys, 1'000'000, "rows in the sparse table");
DEFINE_int32(batch, 4096, "keys in a pull or push; for latency, 1 if not given");
DEFINE_string(distribution, "uniform", "how keys are drawn: uniform, or zipf with exponent 1");
DEFINE_string(precision, "fp32", "how the sparse table holds its rows: fp32, fp16 or bf16");
DEFINE_string(wire_precision, "fp32", "how values travel: fp32, fp16 or bf16");
DEFINE_int32(megabytes, 4, "for dense: the size of the table, in units of 2^20 bytes");
DEFINE_double(seconds, 2, "how long to measure");

namespace rowhouse {
namespace {

FlagNames SparseFlags() { return {"dim", "keys", "batch", "distribution", "precision"}; }

Precision PrecisionIn(std::string_view flag) {
  return static_cast<Precision>(CheckFlagChoice(flag, ValueNames<Precision>()));
}

void CheckFits(std::string_view flag, uint64_t bytes) {
  if (bytes <= TableMemoryLimit()) return;
  RefuseFlag(flag, fmt::format("that needs {} MB, and this machine has room for {}", bytes >> 20,
                               TableMemoryLimit() >> 20));
}

SparseWork SparseWorkFromFlags(uint32_t usual_batch, Precision precision) {
  constexpr double kMostKeys = 4e9;
  constexpr int kMostBatchFloats = 1 << 26;
  constexpr uint64_t kIndexBytesPerRow = 24;
  CheckFlagRange("dim", 1, kWidestRow);
  CheckFlagRange("keys", 1, kMostKeys);
  const auto most_batch = std::min<int64_t>(FLAGS_keys, kMostBatchFloats / FLAGS_dim);
  if (!FlagGiven("batch"))
    FLAGS_batch = static_cast<int>(std::min<int64_t>(usual_batch, most_batch));
  CheckFlagRange("batch", 1, static_cast<double>(most_batch));
  const uint64_t value_bytes = precision == Precision::kFloat32 ? 4 : 2;
  CheckFits("keys", FLAGS_keys * (FLAGS_dim * value_bytes + kIndexBytesPerRow));
  return {.dim = static_cast<uint32_t>(FLAGS_dim),
          .keys = static_cast<uint64_t>(FLAGS_keys),
          .batch = static_cast<uint32_t>(FLAGS_batch),
          .distribution =
              static_cast<Distribution>(CheckFlagChoice("distribution", {"uniform", "zipf"})),
          .seconds = FLAGS_seconds};
}

Figures Measure(std::string_view benchmark, const BenchSetup& setup) {
  const std::string no_such_flag = fmt::format("`bench {}` has no such flag", benchmark);
  if (benchmark == "dense") {
    RefuseIfGiven(SparseFlags(), no_such_flag);
    CheckFlagRange("megabytes", 1, 1 << 20);
    const uint64_t bytes = static_cast<uint64_t>(FLAGS_megabytes) << 20;
    // The table, the client's copy and its gradients.
    CheckFits("megabytes", 3 * bytes);
    return BenchDense(setup, bytes, FLAGS_seconds);
  }
  if (benchmark == "snapshot") {
    RefuseIfGiven({"megabytes", "wire_precision", "threads", "key_dir", "seconds"}, no_such_flag);
    return BenchSnapshot(SparseWorkFromFlags(FLAGS_batch, setup.precision), setup.precision);
  }
  if (benchmark != "sparse" && benchmark != "latency") {
    Fail<InputError>("no benchmark is called {}; give sparse, dense, latency or snapshot",
                     Quote(benchmark));
  }
  RefuseIfGiven({"megabytes"}, no_such_flag);
  if (benchmark == "latency") return BenchLatency(setup, SparseWorkFromFlags(1, setup.precision));
  return BenchSparse(setup, SparseWorkFromFlags(FLAGS_batch, setup.precision));
}

void Bench(const Operands& operands) {
  constexpr double kMostSeconds = 600;
  CheckProcessFlags();
  CheckFlagAbove("seconds", 0, kMostSeconds);
  const BenchSetup setup{.threads = FLAGS_threads,
                         .precision = PrecisionIn("precision"),
                         .wire_precision = PrecisionIn("wire_precision"),
                         .key_dir = KeyDirFromFlags()};
  const Figures figures = Measure(operands.empty() ? "sparse" : operands[0], setup);
  fmt::print("{}", FLAGS_json ? ToJson(figures) : ToText(figures));
}

}  // namespace

Command BenchCommand() {
  return {
      .name = "bench",
      .summary = "Measure pulls and pushes, or snapshots, on this machine",
      .usage = "[sparse|dense|latency|snapshot] [FLAGS]",
      .example = "sparse --dim=16 --keys=1000000 --batch=4096 --seconds=2 --json",
      .flags = AllOf({SparseFlags(),
                      {"megabytes", "wire_precision", "threads", "key_dir", "seconds", "json"}}),
      .most_operands = 1,
      .run = Bench};
}

}  // namespace rowhouse
