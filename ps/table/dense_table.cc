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

std::span<float> DenseTable::States(RowRange range) const {
  if (range.count == 0) return {};
  const size_t width = StateFloats(spec());
  return {states_.as<float>() + (range.first - block_.first) * width, range.count * width};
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

void DenseTable::Get(const Selection& rows, const RowOutput& output) const {
  Read(rows, output.values);
  if (output.found != nullptr) std::fill_n(output.found, rows.size(), 1);
  if (output.states != nullptr) std::ranges::copy(States(rows.range), output.states);
}

void DenseTable::Apply(const Selection& rows, const float* values, Action action) {
  journal_.WillChange(rows.range);
  const Update update(spec(), action, step(), rate());
  ShareOut(rows.range, [&](RowRange part, size_t offset) {
    UpdateBlock(update, part.count, Weights(part).data(), States(part).data(), values + offset);
  });
  TellOf(rows.range);
}

void DenseTable::SetStates(const Selection& rows, const float* states) {
  std::copy_n(states, States(rows.range).size(), States(rows.range).data());
  TellOf(rows.range);
}

void DenseTable::TellOf(RowRange rows) const {
  for (uint64_t told = 0; sink() != nullptr && told < rows.count;)
    told += journal_.Tell(id(), {rows.first + told, rows.count - told}, *sink());
}

void DenseTable::Replay(const RecordsTag& tag, std::string_view records) {
  journal_.Replay(records);
  if (sink() != nullptr) std::ranges::copy(records, sink()->Records(tag, records.size()));
}

std::optional<ScanCursor> DenseTable::Copy(uint8_t journal, ScanCursor from, ChangeSink& to) const {
  if (journal > 0 || from.rank >= block_.count) return std::nullopt;
  from.rank += journal_.Tell(id(), {block_.first + from.rank, block_.count - from.rank}, to);
  return from;
}

}  // namespace rowhouse
