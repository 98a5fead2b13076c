// Saving and restoring a sparse table that is pulled and pushed all the while, in this process.
#ifndef TOOLS_BENCH_SNAPSHOT_BENCH_H_
#define TOOLS_BENCH_SNAPSHOT_BENCH_H_

#include "tools/bench/figures.h"
#include "tools/bench/sparse_workload.h"

namespace rowhouse {

// Writes under TemporaryRoot, and removes what it wrote.
Figures BenchSnapshot(const SparseWork& work, Precision precision);

}  // namespace rowhouse

#endif  // TOOLS_BENCH_SNAPSHOT_BENCH_H_
