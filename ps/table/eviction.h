// Which keys leave a sparse table. Eviction happens between steps, partition by partition, and
// depends only on the step and on the partition's keys: so not on the number of servers.
#ifndef PS_TABLE_EVICTION_H_
#define PS_TABLE_EVICTION_H_

#include <span>
#include <vector>

#include "ps/table/keyed_rows.h"

namespace rowhouse {

// The most that one partition may cost.
uint64_t PartitionBudget(const Retention& retention);

// What a partition costs now, over a table's rows and its counts of keys that await admission.
uint64_t PartitionCost(std::span<KeyedRows* const> holders, uint32_t partition);

// Call it when `step` has finished. The holders are stamped with the step of each key's last push.
void Evict(const Retention& retention, uint64_t step, std::span<KeyedRows* const> holders);

}  // namespace rowhouse

#endif  // PS_TABLE_EVICTION_H_
