#include "worker/save_model.h"

#include <algorithm>
#include <numeric>

#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

// Hands over the rows of `hashed_keys` if the table is hashed, and otherwise all.
Task SaveTable(Store& store, size_t place, const TableSpec& table, std::span<const Key> hashed_keys,
               ModelSink& sink) {
  constexpr uint64_t kPieceFloats = 1 << 17;
  const uint64_t sparse_rows = table.kind == TableKind::kSparse ? table.rows : 0;
  const uint64_t rows = IsHashed(table) ? hashed_keys.size() : sparse_rows;
  Transfer transfer;
  std::vector<Key> keys;
  uint64_t first = 0;
  do {
    ThrowIfInterrupted();
    keys.resize(std::min(rows - first, kPieceFloats / table.width + 1));
    if (IsHashed(table)) {
      std::ranges::copy(hashed_keys.subspan(first, keys.size()), keys.begin());
    } else {
      std::iota(keys.begin(), keys.end(), first);
    }
    Exchange pull;
    pull.pulls.push_back({&table, keys});
    co_await store.Run(pull, transfer);
    sink.Append(place, transfer.views[0]);
    first += keys.size();
  } while (first < rows);
}

}  // namespace

Task SaveModel(Store& store, std::span<const TableSpec> tables, ModelSink& sink) {
  std::vector<Key> hashed_keys;
  if (IsHashed(tables.back())) {
    co_await store.Scan(tables.back(), hashed_keys);
    std::ranges::sort(hashed_keys);
    sink.SetHashedKeys(hashed_keys);
  }
  for (size_t t = 0; t < tables.size(); ++t) {
    co_await SaveTable(store, t, tables[t], hashed_keys, sink);
  }
  sink.Publish();
}

}  // namespace rowhouse
