#include "ps/client/exchange.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"

namespace rowhouse {
namespace {

void CheckShape(const TableSpec& table, std::span<const Key> keys, size_t values) {
  CheckKeys(table, keys);
  CheckValueCount(table, RowsOf(table, keys), values);
}

void CheckPush(const Push& push, bool masked) {
  const TableSpec& table = *push.table;
  CheckKeyCount(table, push.keys.size());
  if (push.erases) {
    CheckSparse(table, "erased");
    return CheckKeys(table, push.keys);
  }
  if (!push.indices.empty()) {
    CheckIndices(table, push.indices, push.values.size());
  } else if (!push.keys.empty() || !push.values.empty()) {
    CheckShape(table, push.keys, push.values.size());
  }
  if (!push.states.empty()) CheckStates(table, RowsOf(table, push.keys), push.states);
  if (!masked) CheckPushed(table, push.action, push.values);
}

void CheckPull(const Pull& pull) {
  const TableSpec& table = *pull.table;
  const uint64_t rows = RowsOf(table, pull.keys);
  CheckKeyCount(table, pull.keys.size());
  CheckShape(table, pull.keys, pull.values.size());
  if (!pull.states.empty()) CheckStateCount(table, rows, pull.states.size());
  if (pull.found.empty() || pull.found.size() == rows) return;
  Fail<InputError>("table {}: `found` has room for {} rows, and not {}", Quote(table.name),
                   pull.found.size(), rows);
}

}  // namespace

void CheckExchange(const Exchange& exchange) {
  for (const Push& push : exchange.pushes) CheckPush(push, exchange.staging == Staging::kMasked);
  for (const Pull& pull : exchange.pulls) CheckPull(pull);
}

}  // namespace rowhouse
