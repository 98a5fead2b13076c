// The edges between the bins of a column of numbers.
#ifndef WORKER_DATA_CLICK_BINS_H_
#define WORKER_DATA_CLICK_BINS_H_

#include <vector>

#include "models/click/columns.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// Bins with about equally many of the values, which may be in any order. A common value gets a bin
// to itself, so a column that is mostly zero still has bins for the rest.
std::vector<float> EdgesFor(std::vector<float> values);

// Sets the edges of each column from a sample of the rows.
void FitEdges(const RowCache& rows, ClickColumns& columns);

// Sets edges that depend on no data: between the small whole numbers, and then on a log scale.
void SetUsualEdges(ClickColumns& columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_BINS_H_
