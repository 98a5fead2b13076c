// Exchanges of all of some dense tables.
#ifndef WORKER_STRATEGY_WHOLE_TABLES_H_
#define WORKER_STRATEGY_WHOLE_TABLES_H_

#include <span>
#include <vector>

#include "ps/client/exchange.h"
#include "ps/table/view.h"

namespace rowhouse {

inline std::vector<Pull> PullsOf(std::span<const TableSpec> tables) {
  std::vector<Pull> pulls(tables.size());
  for (size_t t = 0; t < tables.size(); ++t) pulls[t].table = &tables[t];
  return pulls;
}

inline std::vector<Push> Assignments(std::span<const TableSpec> tables,
                                     std::span<const TableView> values) {
  std::vector<Push> pushes(tables.size());
  for (size_t t = 0; t < tables.size(); ++t)
    pushes[t] = {&tables[t], {}, values[t].dense, Action::kAssign};
  return pushes;
}

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_WHOLE_TABLES_H_
