#include "ps/table/dense_table.h"

#include <algorithm>

#include "ps/table/update.h"

namespace rowhouse {

DenseTable::DenseTable(const TableSpec& spec, RowRange block, Workers& workers)
    : Table(spec),
      workers_(workers),
      block_(block),
      weights_(block.count * spec.width * sizeof(float)),
      states_(block.count * StateFloats(spec) * sizeof(float)),
      journal_(spec, block, weights_.as<char>(), states_.as<char>()) {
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

template <typename Visitor>
void DenseTable::ShareOut(RowRange range, const Visitor& visit) const {
  workers_.Run(range.count * spec().width, [&](Share share) {
    const size_t begin = share.Begin(range.count);
    const RowRange part{range.first + begin, share.End(range.count) - begin};
    if (part.count > 0) visit(part, begin * spec().width);
  });
}

void DenseTable::Read(const Selection& rows, float* values) const {
  ShareOut(rows.range, [&](RowRange part, size_t offset) {
    std::copy_n(Weights(part).data(), Weights(part).size(), values + offset);
  });
}

TableView DenseTable::View(const Selection& rows, ViewScratch& /*scratch*/) const {
  return {.dense = Weights(rows.range)};
}

void DenseTable::Apply(const Selection& rows, const float* values, Action action) {
  journal_.WillChange(rows.range);
  const Update update(spec(), action, step());
  ShareOut(rows.range, [&](RowRange part, size_t offset) {
    float* states = states_.as<float>() + (part.first - block_.first) * update.state_floats;
    UpdateBlock(update, part.count, Weights(part).data(), states, values + offset);
  });
}

}  // namespace rowhouse
