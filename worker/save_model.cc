#include "worker/save_model.h"

#include <algorithm>
#include <numeric>

#include "ps/base/interrupt.h"

namespace rowhouse {

Task SaveModel(Store& store, std::span<const TableSpec> tables, ModelWriter& writer) {
  constexpr uint64_t kPieceFloats = 1 << 17;
  Transfer transfer;
  std::vector<Key> keys;
  for (size_t t = 0; t < tables.size(); ++t) {
    const TableSpec& table = tables[t];
    const uint64_t sparse_rows = table.kind == TableKind::kSparse ? table.rows : 0;
    Key first = 0;
    do {
      ThrowIfInterrupted();
      keys.resize(std::min(sparse_rows - first, kPieceFloats / table.width + 1));
      std::iota(keys.begin(), keys.end(), first);
      Exchange pull;
      pull.pulls.push_back({&table, keys});
      co_await store.Run(pull, transfer);
      writer.Append(t, transfer.views[0]);
      first += keys.size();
    } while (first < sparse_rows);
  }
  writer.Publish();
}

}  // namespace rowhouse
