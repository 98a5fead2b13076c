// For strategies that keep a dense model's momentum in the trainer, and leave plain SGD to the
// tables.
#ifndef WORKER_STRATEGY_OWN_MOMENTUM_H_
#define WORKER_STRATEGY_OWN_MOMENTUM_H_

#include <span>
#include <string>
#include <vector>

#include "ps/table/spec.h"

namespace rowhouse {

inline float MomentumOf(const TableSpec& table) {
  return table.optimizer.kind == OptimizerKind::kMomentum ? table.optimizer.momentum : 0;
}

// With the same rates and schedules.
inline std::vector<TableSpec> UnderPlainSgd(std::span<const TableSpec> tables) {
  std::vector<TableSpec> plain(tables.begin(), tables.end());
  for (TableSpec& table : plain)
    table.optimizer = {.rate = table.optimizer.rate, .schedule = table.optimizer.schedule};
  return plain;
}

// Zeros of the same shapes, named NAME/PURPOSE.
inline std::vector<TableSpec> StateTables(std::span<const TableSpec> tables,
                                          const std::string& purpose) {
  std::vector<TableSpec> states;
  for (const TableSpec& table : tables)
    states.push_back({table.name + "/" + purpose, TableKind::kDense, table.rows, table.width});
  return states;
}

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_OWN_MOMENTUM_H_
