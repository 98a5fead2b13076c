#include "worker/store/local_store.h"

#include "ps/table/checks.h"
#include "ps/table/dense_table.h"
#include "ps/table/sparse_table.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

void ApplyToIndices(Table& table, const Push& push) {
  Floats whole(push.table->rows * push.table->width, 0);
  for (size_t i = 0; i < push.indices.size(); ++i) whole[push.indices[i]] = push.values[i];
  table.Apply(SelectionOf(*push.table, {}), whole.data(), push.action);
}

// To the rows of a dense table that the push names, a run of neighbours at a time.
void ApplyToRows(Table& table, const Push& push) {
  for (size_t first = 0, end = 1; first < push.keys.size(); first = end++) {
    while (end < push.keys.size() && push.keys[end] == push.keys[end - 1] + 1) ++end;
    table.Apply({.range = {push.keys[first], end - first}}, &push.values[first * push.table->width],
                push.action);
  }
}

}  // namespace

std::span<const float> Flatten(const TableView& view, const TableSpec& table, Floats& room) {
  if (table.kind == TableKind::kDense) return view.dense;
  room.resize(view.rows.size() * table.width);
  GatherRows(Precision::kFloat32, view.rows, table.width, room.data());
  return room;
}

LocalStore::LocalStore(std::unique_ptr<Tier> tier)
    : tables_(TableMemoryLimit(), 1, std::move(tier)) {}

Task LocalStore::Declare(std::span<const TableSpec> tables) {
  for (const TableSpec& table : tables) tables_.Declare(table, SelectionOf(table, {}).range);
  co_return;
}

void LocalStore::KeepSnapshots(const SnapshotPlan& plan, const Settings& job) {
  snapshots_.emplace(plan, ShardId(), tables_).Adopt(job);
}

Task LocalStore::RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) {
  snapshots_->Finish();
  lists.assign(1, snapshots_->Execute(command));
  co_return;
}

void LocalStore::Apply(const Push& push) {
  if (push.values.empty()) return;
  Table& table = tables_.Find(IdOf(*push.table));
  if (!push.indices.empty()) return ApplyToIndices(table, push);
  if (push.table->kind == TableKind::kDense && !push.keys.empty()) return ApplyToRows(table, push);
  const Selection rows = SelectionOf(*push.table, push.keys);
  tables_.CheckRoom(table, rows);
  table.Apply(rows, push.values.data(), push.action);
}

std::span<float> LocalStore::Edit(const TableSpec& table) {
  return dynamic_cast<DenseTable&>(tables_.Find(IdOf(table))).Edit();
}

TableView LocalStore::View(const Pull& pull, ViewScratch& scratch) const {
  return tables_.Find(IdOf(*pull.table)).View(SelectionOf(*pull.table, pull.keys), scratch);
}

TableView LocalStore::Overwrite(const Pull& pull, const TableView& view, ViewScratch& scratch) {
  Apply({pull.table, pull.keys, Flatten(view, *pull.table, scratch.values), Action::kAssign});
  return View(pull, scratch);
}

void LocalStore::Start(Exchange exchange, Transfer& transfer) {
  if (snapshots_ && snapshots_->busy()) snapshots_->Work();
  for (const Push& push : exchange.pushes) CheckPushed(*push.table, push.action, push.values);
  for (const Push& push : exchange.pushes) {
    Apply(push);
    Table& table = tables_.Find(IdOf(*push.table));
    push.action == Action::kAssign ? table.FinishAssignment() : table.FinishStep();
  }

  transfer.payloads.clear();
  if (exchange.rendezvous && !exchange.rendezvous->payload.empty()) {
    transfer.payloads.push_back(exchange.rendezvous->payload);
  }

  transfer.views.clear();
  transfer.scratch.resize(std::max(transfer.scratch.size(), exchange.pulls.size()));
  for (const Pull& pull : exchange.pulls) {
    transfer.views.push_back(View(pull, transfer.scratch[transfer.views.size()]));
  }
}

Task LocalStore::Finish(Transfer& /*transfer*/) { co_return; }

Task LocalStore::Scan(const TableSpec& table, const ScanVisitor& visit) {
  constexpr size_t kPieceFloats = 1 << 17;
  const auto& sparse = dynamic_cast<const SparseTable&>(tables_.Find(IdOf(table)));
  ScannedRows rows;
  for (std::optional<ScanCursor> from = ScanCursor(); from;) {
    from = sparse.Scan(*from, kPieceFloats / table.width + 1, /*with_states=*/false, rows);
    visit(rows.keys, rows.values);
  }
  co_return;
}

}  // namespace rowhouse
