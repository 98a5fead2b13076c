// Tables of every kind, and steps that depend only on a seed. Plain tables that take the same steps
// and never see a snapshot are the model of what a restore must give.
#ifndef TESTS_PS_SNAPSHOT_WORKLOAD_H_
#define TESTS_PS_SNAPSHOT_WORKLOAD_H_

#include <cstdint>
#include <vector>

#include "ps/plan/plan.h"
#include "ps/table/table_set.h"

namespace rowhouse {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

struct Workload {
  uint64_t seed = 0;
  uint32_t width = 4;
  uint32_t keys = 3000;
  uint32_t batch = 200;

  // Step t declares the first 2 + t of these.
  std::vector<TableSpec> Specs() const;

  // Pulls and pushes what falls to the shard.
  void Step(TableSet& tables, uint64_t step, ShardId shard = {}) const;
  void Run(TableSet& tables, uint64_t from, uint64_t to, ShardId shard = {}) const;

  // A hash of all that a reader can see.
  uint64_t Look(const TableSet& tables, ShardId shard = {}) const;
  // That, now and after further steps, in which optimiser states, stamps and counts come to light.
  uint64_t Probe(TableSet& tables, ShardId shard = {}) const;
  // What Probe gives after that many steps.
  uint64_t Expected(uint64_t steps, ShardId shard = {}) const;
};

}  // namespace rowhouse

#endif  // TESTS_PS_SNAPSHOT_WORKLOAD_H_
