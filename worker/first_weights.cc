#include "worker/first_weights.h"

#include <glog/logging.h>

#include <algorithm>

#include "ps/base/interrupt.h"
#include "worker/store/local_store.h"

namespace rowhouse {
namespace {

// A dense table is one piece. Each is pulled first, as the values may fill only part of it.
Task AssignTable(Store& store, const TableSpec& table, const TableValues& given) {
  constexpr size_t kAssignedFloats = 1 << 17;
  const bool is_dense = table.kind == TableKind::kDense;
  const size_t rows = given.values.size() / given.width;
  const size_t piece = is_dense ? rows : kAssignedFloats / table.width + 1;
  const auto key_of = [&](size_t row) { return given.keys.empty() ? row : given.keys[row]; };
  Transfer transfer;
  std::vector<Key> keys;
  Floats room;
  for (size_t first = 0; first < rows; first += piece) {
    ThrowIfInterrupted();
    const size_t end = std::min(first + piece, rows);
    keys.clear();
    for (size_t row = first; row < end && !is_dense; ++row) keys.push_back(key_of(row));
    Exchange pull;
    pull.pulls.push_back({&table, keys});
    co_await store.Run(pull, transfer);
    const std::span<const float> now = Flatten(transfer.views[0], table, room);
    Floats values(now.begin(), now.end());
    for (size_t row = first; row < end; ++row) {
      std::copy_n(&given.values[row * given.width], given.width,
                  &values.at((is_dense ? key_of(row) : row - first) * table.width));
    }
    Exchange push;
    push.pushes.push_back({&table, keys, values, Action::kAssign});
    co_await store.Run(push, transfer);
  }
}

}  // namespace

Task AssignFirstWeights(Store& store, std::span<const TableSpec> tables,
                        std::vector<TableValues> weights) {
  for (const TableValues& given : weights) {
    const auto table = std::ranges::find(tables, given.table, &TableSpec::name);
    CHECK(table != tables.end() && given.width <= table->width) << given.table;
    co_await AssignTable(store, *table, given);
  }
}

}  // namespace rowhouse
