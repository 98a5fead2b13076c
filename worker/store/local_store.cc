#include "worker/store/local_store.h"

#include "ps/table/checks.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

Selection SelectionOf(const TableSpec& table, std::span<const Key> keys) {
  return {keys, {0, table.kind == TableKind::kDense ? table.rows : 0}};
}

}  // namespace

LocalStore::LocalStore() : tables_(TableMemoryLimit()) {}

Task LocalStore::Declare(std::span<const TableSpec> tables) {
  for (const TableSpec& table : tables) tables_.Declare(table, SelectionOf(table, {}).range);
  co_return;
}

void LocalStore::Apply(const Push& push) {
  if (push.values.empty()) return;
  Table& table = tables_.Find(IdOf(*push.table));
  const Selection rows = SelectionOf(*push.table, push.keys);
  tables_.CheckRoom(table, rows);
  table.Apply(rows, push.values.data(), push.action);
}

void LocalStore::Overwrite(const Pull& pull, const TableView& view) {
  gathered_.resize(view.rows.size() * pull.table->width);
  GatherRows(Precision::kFloat32, view.rows, pull.table->width, gathered_.data());
  const bool dense = pull.table->kind == TableKind::kDense;
  Apply({pull.table, pull.keys, dense ? view.dense : gathered_, Action::kAssign});
}

void LocalStore::Start(Exchange exchange, Transfer& transfer) {
  for (const Push& push : exchange.pushes) CheckFinite(*push.table, push.values);
  for (const Push& push : exchange.pushes) {
    Apply(push);
    tables_.Find(IdOf(*push.table)).FinishStep();
  }

  transfer.notes.clear();
  if (exchange.meeting && !exchange.meeting->note.empty()) {
    transfer.notes.push_back(exchange.meeting->note);
  }

  transfer.views.clear();
  transfer.scratch.resize(std::max(transfer.scratch.size(), exchange.pulls.size()));
  for (const Pull& pull : exchange.pulls) {
    ViewScratch& scratch = transfer.scratch[transfer.views.size()];
    const Table& table = tables_.Find(IdOf(*pull.table));
    transfer.views.push_back(table.View(SelectionOf(*pull.table, pull.keys), scratch));
  }
}

Task LocalStore::Finish(Transfer& /*transfer*/) { co_return; }

}  // namespace rowhouse
