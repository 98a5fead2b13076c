// How pushed values change rows: the optimisers, and plain addition and assignment.
#ifndef PS_TABLE_UPDATE_H_
#define PS_TABLE_UPDATE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ps/table/spec.h"

namespace rowhouse {

// In the order of OptimizerKind. Saved files hold them.
std::vector<const char*> OptimizerNames();

// The room for a row's weights, and for its optimiser state, counted in floats.
size_t WeightFloats(const TableSpec& spec);
size_t StateFloats(const TableSpec& spec);
// The floats of a row as a client gets it: its weights and, if asked for, their state.
inline size_t RowFloats(const TableSpec& spec, bool with_states) {
  return spec.width + (with_states ? StateFloats(spec) : 0);
}
// So many floats at the end of a row's state are sums of squared gradients.
size_t SquareFloats(const TableSpec& spec);

// What to do with the values that are pushed in one step.
struct Update {
  // `base_rate` takes the place of the spec's.
  Update(const TableSpec& spec, Action action, uint64_t step, std::optional<float> base_rate = {});

  Action action;
  OptimizerKind kind;
  Precision precision;
  uint64_t step;
  size_t width;
  size_t weight_floats;
  size_t state_floats;
  // After the schedule, and after Adam's corrections for bias.
  float rate;
  float epsilon;
  float momentum;
  float beta2;
  float clip;
  float weight_decay;
  float l1;
  float l2;
  float beta;
};

// A row of a sparse table, which its state follows, and the row of values that is meant for it.
struct RowTarget {
  float* row;
  uint32_t values_row;
  // From the key, so that the random rounding of 16-bit rows differs from row to row.
  uint32_t salt;
};

void UpdateRows(const Update& update, std::span<const RowTarget> targets, const float* values);

// Updates `rows` consecutive rows, whose states lie consecutively too.
void UpdateBlock(const Update& update, size_t rows, float* weights, float* states,
                 const float* values);

}  // namespace rowhouse

#endif  // PS_TABLE_UPDATE_H_
