#include "ps/table/eviction.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/table/partition.h"

namespace rowhouse {
namespace {

using AgeAndKey = std::pair<uint32_t, Key>;

// By that stamp of each record.
std::vector<AgeAndKey> Ages(const KeyedRows& holder, uint32_t partition, size_t stamp,
                            uint64_t now) {
  std::vector<AgeAndKey> ages;
  holder.partition(partition).ForEach([&](Key key, RowId row) {
    ages.emplace_back(static_cast<uint32_t>(now) - holder.stamps(row)[stamp], key);
  });
  if (holder.cold() == nullptr) return ages;
  constexpr size_t kAtATime = 4096;
  const size_t offset = holder.row_bytes() + stamp * sizeof(uint32_t);
  ColdRecords cold;
  for (cold.rest = 0; cold.rest;) {
    holder.cold()->List(partition, {*cold.rest}, kAtATime, cold);
    for (size_t i = 0; i < cold.keys.size(); ++i) {
      const auto then = FromBytes<uint32_t>(reinterpret_cast<const char*>(cold.record(i)) + offset);
      ages.emplace_back(static_cast<uint32_t>(now) - then, cold.keys[i]);
    }
  }
  return ages;
}

uint64_t CostOf(const KeyedRows& holder, uint32_t partition) {
  return holder.total(partition) * holder.cost();
}

// Erases the oldest until the rest cost no more than `room`.
void Shrink(KeyedRows& holder, uint32_t partition, uint64_t room, uint64_t push) {
  if (CostOf(holder, partition) <= room) return;
  std::vector<AgeAndKey> ages = Ages(holder, partition, holder.stamp_count() - 1, push);
  const auto cut = ages.begin() + static_cast<ptrdiff_t>(room / holder.cost());
  std::nth_element(ages.begin(), cut, ages.end());
  std::for_each(cut, ages.end(), [&](const AgeAndKey& old) { holder.Erase(old.second); });
}

}  // namespace

uint64_t Residence::Cost(uint32_t partition) const {
  return CostOf(rows, partition) + CostOf(admission_counts, partition);
}

uint64_t PartitionBudget(const Retention& retention) {
  return retention.memory_budget / kPartitions;
}

// The partitions take turns, so each step does an equal part of the sweeping.
void EvictByAge(const Residence& table, uint32_t max_age, uint64_t step) {
  const uint64_t period = std::max<uint64_t>(1, max_age / 4);
  const uint64_t phase = step % period;
  for (auto partition = static_cast<uint32_t>(phase * kPartitions / period);
       partition < (phase + 1) * kPartitions / period; ++partition) {
    for (KeyedRows* holder : {&table.rows, &table.admission_counts}) {
      for (const auto& [age, key] : Ages(*holder, partition, 0, step)) {
        if (age >= max_age) holder->Erase(key);
      }
    }
  }
}

// Frees an eighth, so that one look at a partition pays for many new keys. The counts have a share
// of their own, so that a flood of keys that come once drives out no row.
void EvictByBudget(const Residence& table, uint64_t partition_budget, uint64_t push) {
  for (uint32_t partition = 0; partition < kPartitions; ++partition) {
    const uint64_t for_counts = partition_budget / 4;
    if (CostOf(table.admission_counts, partition) > for_counts) {
      Shrink(table.admission_counts, partition, for_counts - for_counts / 8, push);
    }
    if (table.Cost(partition) <= partition_budget) continue;
    const uint64_t for_rows = partition_budget - CostOf(table.admission_counts, partition);
    Shrink(table.rows, partition, for_rows - for_rows / 8, push);
  }
}

}  // namespace rowhouse
