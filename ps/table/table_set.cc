#include "ps/table/table_set.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/dense_table.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"

namespace rowhouse {

uint64_t TableMemoryLimit(MemorySharers sharers) { return MachineMemoryBytes(sharers) / 8 * 7; }

Table& TableSet::Declare(const TableSpec& spec, RowRange block) {
  CheckSpec(spec);
  if (const auto known = tables_.find(IdOf(spec)); known != tables_.end()) {
    if (const auto field = FirstDifference(ToSettings(spec), ToSettings(known->second->spec()))) {
      Fail<InputError>("table {}: {} as first declared; declare it alike everywhere",
                       Quote(spec.name), *field);
    }
    return *known->second;
  }
  if (tables_.size() == kMostTables) {
    Fail<InputError>("table {}: there are {} tables already, which is the limit", Quote(spec.name),
                     kMostTables);
  }
  std::unique_ptr<Table> table;
  try {
    CheckAddressSpace();
    if (spec.kind == TableKind::kDense) {
      CheckRoom(spec, block.count);
      table = std::make_unique<DenseTable>(spec, block, workers_);
    } else {
      table = std::make_unique<SparseTable>(spec, workers_);
    }
  } catch (const AddressSpaceFull&) {
    FailForAddressSpace(spec);
  }
  table->CountIn(bytes_);
  return *(tables_[IdOf(spec)] = std::move(table));
}

Table& TableSet::Find(TableId id) const {
  const auto found = tables_.find(id);
  if (found == tables_.end()) Fail<InputError>("unknown table {:016x}; create it first", id);
  return *found->second;
}

void TableSet::CheckRoom(const Table& table, const Selection& rows) const {
  if (rows.keys.empty()) return;
  if (table.rows() + rows.keys.size() >= kNoRow) {
    Fail("table {} has {} rows here, the most for one server; use more servers",
         Quote(table.spec().name), table.rows());
  }
  if (rows.keys.size() > Room(table.spec())) CheckRoom(table.spec(), table.NewRows(rows));
}

uint64_t TableSet::Room(const TableSpec& spec) const {
  return (memory_limit_ - std::min(bytes(), memory_limit_)) / RowBytes(spec);
}

void TableSet::CheckRoom(const TableSpec& spec, uint64_t new_rows) const {
  if (new_rows <= Room(spec)) return;
  Fail(
      "table {}: {} more rows of {} bytes would pass the {} MB that tables may take in this "
      "process; use more servers or smaller tables",
      Quote(spec.name), new_rows, RowBytes(spec), memory_limit_ >> 20);
}

}  // namespace rowhouse
