#include "ps/table/dense_table.h"

#include <algorithm>

#include "ps/table/update.h"

namespace rowhouse {

DenseTable::DenseTable(const TableSpec& spec, RowRange block)
    : Table(spec),
      block_(block),
      weights_(block.count * spec.width * sizeof(float)),
      states_(block.count * StateWidth(spec) * sizeof(float)) {
  if (spec.initializer.mean == 0 && spec.initializer.spread == 0) return;
  for (uint64_t row = block.first; row < block.first + block.count; ++row) {
    WriteFirstValue(row, Weights({row, 1}).data());
  }
}

std::span<float> DenseTable::Weights(RowRange range) const {
  if (range.count == 0) return {};
  return {weights_.as<float>() + (range.first - block_.first) * spec().width,
          range.count * spec().width};
}

void DenseTable::Read(const Selection& rows, float* values) const {
  const std::span<const float> weights = Weights(rows.range);
  std::copy(weights.begin(), weights.end(), values);
}

TableView DenseTable::View(const Selection& rows, ViewScratch& /*scratch*/) const {
  return {.dense = Weights(rows.range)};
}

void DenseTable::Apply(const Selection& rows, const float* values, Action action) {
  if (rows.range.count == 0) return;
  float* states = states_.as<float>() + (rows.range.first - block_.first) * StateWidth(spec());
  UpdateBlock(Update(spec(), action), rows.range.count, Weights(rows.range).data(), states, values);
}

}  // namespace rowhouse
