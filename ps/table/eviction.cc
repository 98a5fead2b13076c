#include "ps/table/eviction.h"

#include <algorithm>
#include <tuple>

#include "ps/table/partition.h"

namespace rowhouse {
namespace {

struct Resident {
  uint32_t age;
  Key key;
  KeyedRows* holder;
};

std::vector<Resident> Residents(std::span<KeyedRows* const> holders, uint32_t partition,
                                uint64_t step) {
  std::vector<Resident> residents;
  for (KeyedRows* holder : holders) {
    holder->partition(partition).ForEach([&](Key key, RowId row) {
      residents.push_back({static_cast<uint32_t>(step) - holder->stamp(row), key, holder});
    });
  }
  return residents;
}

// The partitions take turns, so each step does an equal part of the sweeping.
void EvictByAge(uint32_t max_age, uint64_t step, std::span<KeyedRows* const> holders) {
  const uint64_t period = std::max<uint64_t>(1, max_age / 4);
  const uint64_t phase = step % period;
  for (auto partition = static_cast<uint32_t>(phase * kPartitions / period);
       partition < (phase + 1) * kPartitions / period; ++partition) {
    for (const auto& [age, key, holder] : Residents(holders, partition, step)) {
      if (age >= max_age) holder->Erase(key);
    }
  }
}

// Frees an eighth of the budget, so that one look at the partition pays for many new keys.
void EvictByBudget(uint64_t budget, uint64_t step, std::span<KeyedRows* const> holders) {
  for (uint32_t partition = 0; partition < kPartitions; ++partition) {
    uint64_t cost = PartitionCost(holders, partition);
    if (cost <= budget) continue;
    std::vector<Resident> residents = Residents(holders, partition, step);
    const auto younger = [](const Resident& a, const Resident& b) {
      return std::tie(a.age, a.key) < std::tie(b.age, b.key);
    };
    std::make_heap(residents.begin(), residents.end(), younger);
    for (; cost > budget - budget / 8; residents.pop_back()) {
      std::pop_heap(residents.begin(), residents.end(), younger);
      residents.back().holder->Erase(residents.back().key);
      cost -= residents.back().holder->cost();
    }
  }
}

}  // namespace

uint64_t PartitionBudget(const Retention& retention) {
  return retention.memory_budget / kPartitions;
}

uint64_t PartitionCost(std::span<KeyedRows* const> holders, uint32_t partition) {
  uint64_t cost = 0;
  for (const KeyedRows* holder : holders)
    cost += holder->partition(partition).size() * holder->cost();
  return cost;
}

void Evict(const Retention& retention, uint64_t step, std::span<KeyedRows* const> holders) {
  if (retention.max_age != 0) EvictByAge(retention.max_age, step, holders);
  if (retention.evict_when_full) EvictByBudget(PartitionBudget(retention), step, holders);
}

}  // namespace rowhouse
