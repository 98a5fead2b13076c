#ifndef WORKER_FIRST_WEIGHTS_H_
#define WORKER_FIRST_WEIGHTS_H_

#include <span>
#include <vector>

#include "models/family.h"
#include "worker/store/store.h"

namespace rowhouse {

// Assigns the values to the store's tables of those names, a bounded piece at a time. They must
// fit. This is no step of the tables' schedules.
Task AssignFirstWeights(Store& store, std::span<const TableSpec> tables,
                        std::vector<TableValues> weights);

}  // namespace rowhouse

#endif  // WORKER_FIRST_WEIGHTS_H_
