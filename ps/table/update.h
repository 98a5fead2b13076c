// How pushed values change rows: the optimisers, and plain addition and assignment.
#ifndef PS_TABLE_UPDATE_H_
#define PS_TABLE_UPDATE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ps/table/spec.h"

namespace rowhouse {

// Floats of optimiser state for each row. They start at zero.
size_t StateWidth(const TableSpec& spec);

// What to do with the values of one push.
struct Update {
  Update(const TableSpec& spec, Action action);

  Action action;
  Optimizer optimizer;
  size_t width;
};

// Updates scattered rows, each followed by its state, from consecutive rows of `values`.
void UpdateRows(const Update& update, std::span<float* const> rows, const float* values);

// Updates `rows` consecutive rows, whose states lie consecutively too.
void UpdateBlock(const Update& update, size_t rows, float* weights, float* states,
                 const float* values);

}  // namespace rowhouse

#endif  // PS_TABLE_UPDATE_H_
