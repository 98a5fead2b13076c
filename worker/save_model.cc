#include "worker/save_model.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "ps/base/interrupt.h"
#include "worker/row_sorter.h"

namespace rowhouse {
namespace {

Task SaveNumberedRows(Store& store, size_t place, const TableSpec& table, ModelSink& sink) {
  constexpr uint64_t kPieceFloats = 1 << 17;
  const uint64_t rows = table.kind == TableKind::kSparse ? table.rows : 0;
  Transfer transfer;
  std::vector<Key> keys;
  uint64_t first = 0;
  do {
    ThrowIfInterrupted();
    keys.resize(std::min(rows - first, kPieceFloats / table.width + 1));
    std::iota(keys.begin(), keys.end(), first);
    Exchange pull;
    pull.pulls.push_back({&table, keys});
    co_await store.Run(pull, transfer);
    sink.Append(place, transfer.views[0]);
    first += keys.size();
  } while (first < rows);
}

void SaveHashedRows(RowSorter& sorted, size_t place, size_t width, ModelSink& sink) {
  std::vector<const float*> rows;
  sorted.Visit(/*with_values=*/true, [&](std::span<const Key> keys, std::span<const float> values) {
    rows.clear();
    for (size_t i = 0; i < keys.size(); ++i) rows.push_back(&values[i * width]);
    sink.Append(place, {.rows = rows});
  });
}

}  // namespace

Task SaveModel(Store& store, std::span<const TableSpec> tables, ModelSink& sink) {
  std::optional<RowSorter> hashed;
  if (IsHashed(tables.back())) {
    hashed.emplace(tables.back().width);
    const Store::ScanVisitor add = [&](auto keys, auto values) { hashed->Add(keys, values); };
    co_await store.Scan(tables.back(), add);
    hashed->Visit(/*with_values=*/false,
                  [&](auto keys, auto /*values*/) { sink.AppendHashedKeys(keys, hashed->rows()); });
  }
  for (size_t t = 0; t < tables.size() - (hashed ? 1 : 0); ++t)
    co_await SaveNumberedRows(store, t, tables[t], sink);
  if (hashed) SaveHashedRows(*hashed, tables.size() - 1, tables.back().width, sink);
  sink.Publish();
}

}  // namespace rowhouse
