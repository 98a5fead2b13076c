#include "ps/table/table.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/table/update.h"

namespace rowhouse {

TableView ViewScratch::HoldRows(size_t count, size_t width) {
  values.resize(count * width);
  rows.resize(count);
  for (size_t i = 0; i < count; ++i) rows[i] = &values[i * width];
  return {.rows = rows};
}

Table::Table(TableSpec spec)
    : spec_(std::move(spec)),
      id_(HashBytes(spec_.name)),
      seed_(Mix(spec_.initializer.seed, id_)),
      rate_(spec_.optimizer.rate) {}

void Table::EvictAndAdvance(void (Table::*evict)(), uint64_t steps) {
  const TableClock next{clock_.steps + steps, clock_.pushes + 1};
  try {
    (this->*evict)();
  } catch (const Error&) {
    set_clock(next);
    throw;
  }
  set_clock(next);
}

void Table::FinishStep() { EvictAndAdvance(&Table::BeforeStepEnds, 1); }
void Table::FinishAssignment() { EvictAndAdvance(&Table::Trim, 0); }

void Table::WriteFirstValue(Key key, float* row) const {
  const Initializer first = spec_.initializer;
  if (first.spread == 0) {
    std::fill_n(row, spec_.width, first.mean);
    return;
  }
  Random random(Mix(seed_, key));
  std::generate_n(row, spec_.width, [&] { return first.mean + random.Around(first.spread); });
}

void Table::Recount() {
  // Racing threads come here together, though only when no row was made.
  if (total_bytes_ == nullptr || has_tier() || bytes() == counted_bytes_) return;
  *total_bytes_ += bytes() - counted_bytes_;
  counted_bytes_ = bytes();
}

void FailForAddressSpace(const TableSpec& spec) {
  Fail(
      "table {}: the system gives this process no more memory; raise `ulimit -v`, or use more "
      "servers or smaller tables",
      Quote(spec.name));
}

uint64_t RowBytes(const TableSpec& spec) {
  return (WeightFloats(spec) + StateFloats(spec)) * sizeof(float);
}

}  // namespace rowhouse
