// Which keys leave a sparse table. Eviction happens between steps, partition by partition, and
// depends only on the clock and on the partition's keys: so not on the number of servers.
#ifndef PS_TABLE_EVICTION_H_
#define PS_TABLE_EVICTION_H_

#include "ps/table/keyed_rows.h"

namespace rowhouse {

// A table's rows, and its counts of the keys that await admission. If it evicts, both are stamped
// with the time of each key's last push, as StampsAt gives it.
struct Residence {
  KeyedRows& rows;
  KeyedRows& admission_counts;

  uint64_t Cost(uint32_t partition) const;
};

// The most that one partition may cost.
uint64_t PartitionBudget(const Retention& retention);

// Call it when `step` has finished.
void EvictByAge(const Residence& table, uint32_t max_age, uint64_t step);

void EvictByBudget(const Residence& table, uint64_t partition_budget, uint64_t push);

}  // namespace rowhouse

#endif  // PS_TABLE_EVICTION_H_
