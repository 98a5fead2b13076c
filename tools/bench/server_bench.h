// `rowhouse bench`. Each benchmark starts a `rowhouse serve` process, uses it through the public
// client over loopback TCP, or shared memory, with one call in flight, and ends it, however it ends
// itself.
#ifndef TOOLS_BENCH_SERVER_BENCH_H_
#define TOOLS_BENCH_SERVER_BENCH_H_

#include <string>

#include "ps/log/position.h"
#include "tools/bench/sparse_workload.h"

namespace rowhouse {

struct BenchSetup {
  // These two are the server's.
  int threads = 1;
  Precision precision = Precision::kFloat32;
  Precision wire_precision = Precision::kFloat32;
  // With both sides' keys, or empty.
  std::string key_dir{};
  bool shared_memory = false;
  // The server's log is in TMPDIR.
  Durability durability = Durability::kNothing;
};

Figures BenchSparse(const BenchSetup& setup, const SparseWork& work);
Figures BenchLatency(const BenchSetup& setup, const SparseWork& work);

// `bytes` is a multiple of 4 KB. Like a key, a byte counts once for its pull and push.
Figures BenchDense(const BenchSetup& setup, uint64_t bytes, double seconds);

}  // namespace rowhouse

#endif  // TOOLS_BENCH_SERVER_BENCH_H_
