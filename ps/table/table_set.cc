#include "ps/table/table_set.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/dense_table.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"

namespace rowhouse {

uint64_t TableMemoryLimit(MemorySharers sharers) { return MachineMemoryBytes(sharers) / 8 * 7; }

uint32_t RowShapeOf(const TableSpec& spec, bool with_states) {
  const uint64_t row =
      Mix(spec.width, with_states ? 1 + static_cast<uint64_t>(spec.optimizer.kind) : 0);
  return static_cast<uint32_t>(Mix(Mix(row, spec.rows), static_cast<uint64_t>(spec.kind))) | 1;
}

TableSet::TableSet(uint64_t memory_limit, size_t threads, std::unique_ptr<Tier> tier)
    : memory_limit_(memory_limit),
      workers_(std::make_shared<Workers>(threads)),
      tier_(std::move(tier)) {
  if (tier_ == nullptr) return;
  if (tier_->cache_bytes() >= memory_limit) {
    Fail<InputError>(
        "$cache_gb is over the {:.1f} GB that tables may take in this process; lower it",
        static_cast<double>(memory_limit) / 1e9);
  }
  memory_limit_ -= tier_->cache_bytes();
}

void TableSet::Clear() {
  tables_.clear();
  bytes_ = 0;
  if (replaced_) replaced_();
}

void TableSet::set_sink(ChangeSink* sink) {
  sink_ = sink;
  for (const auto& [id, table] : tables_) table->set_sink(sink);
}

void TableSet::Load(const TableChunk& chunk, const Intake& intake) {
  Table& table = Find(chunk.table);
  const std::vector<Journal*> journals = table.journals();
  if (chunk.journal >= journals.size()) Fail("a chunk does not fit {}", Quote(table.spec().name));
  if (table.has_tier()) {
    tier_->AwaitRoom();
  } else if (table.spec().kind == TableKind::kSparse) {
    CheckRoom(table.spec(), 1);
  }
  try {
    journals[chunk.journal]->Load(chunk.chunk, intake);
  } catch (const AddressSpaceFull&) {
    FailForAddressSpace(table.spec());
  }
  table.Recount();
}

bool TableSet::FinishRestore() {
  for (const auto& [id, table] : tables_) {
    for (const Journal* journal : table->journals()) {
      if (journal->cold() != nullptr && !journal->cold()->FinishRestore()) return false;
    }
  }
  return true;
}

std::unique_ptr<TableSet> TableSet::NewReplacement() const {
  auto replacement = std::make_unique<TableSet>(memory_limit_ - std::min(bytes_, memory_limit_));
  replacement->workers_ = workers_;
  if (tier_ != nullptr) replacement->tier_ = tier_->NewReplacement();
  if (bytes_ > 0)
    replacement->memory_remedy_ = "the tables in use take the rest, so drop them first";
  return replacement;
}

void TableSet::Swap(TableSet& replacement) {
  for (const auto& [id, table] : tables_) RememberName(table->spec());
  tables_.swap(replacement.tables_);
  tier_.swap(replacement.tier_);
  for (TableSet* set : {this, &replacement}) {
    set->bytes_ = 0;
    for (const auto& [id, table] : set->tables_) table->CountIn(set->bytes_);
    set->set_sink(set->sink_);
  }
  if (replaced_) replaced_();
}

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
      table = std::make_unique<DenseTable>(spec, block, *workers_);
    } else {
      table = std::make_unique<SparseTable>(spec, *workers_, tier_.get());
    }
  } catch (const AddressSpaceFull&) {
    FailForAddressSpace(spec);
  }
  table->CountIn(bytes_);
  table->set_sink(sink_);
  if (sink_ != nullptr) sink_->Declared(*table);
  return *(tables_[IdOf(spec)] = std::move(table));
}

Table* TableSet::TryFind(TableId id, uint32_t shape) const {
  const auto found = tables_.find(id);
  if (found == tables_.end()) return nullptr;
  const TableSpec& spec = found->second->spec();
  const bool fits =
      shape == 0 || shape == RowShapeOf(spec) || shape == RowShapeOf(spec, /*with_states=*/true);
  return fits ? found->second.get() : nullptr;
}

Table& TableSet::Find(TableId id, uint32_t shape) const {
  if (Table* table = TryFind(id, shape)) return *table;
  if (const Table* other = TryFind(id)) {
    Fail<NotFoundError>("table {} was replaced by one of another shape; open it again",
                        Quote(other->spec().name));
  }
  if (former_names_.contains(id))
    Fail<NotFoundError>("table {} was dropped; create it again", Quote(former_names_.at(id)));
  Fail<NotFoundError>("unknown table {:016x}; create it first", id);
}

std::unique_ptr<Table> TableSet::Drop(TableId id) {
  if (!tables_.contains(id)) return nullptr;
  std::unique_ptr<Table> table = std::move(tables_.extract(id).mapped());
  table->Recount();
  bytes_ -= table->counted_bytes();
  RememberName(table->spec());
  if (sink_ != nullptr) sink_->Dropped(id);
  return table;
}

void TableSet::RememberName(const TableSpec& spec) {
  if (former_names_.size() == kMostTables) former_names_.erase(former_names_.begin());
  former_names_[IdOf(spec)] = spec.name;
}

void TableSet::CheckRoom(const Table& table, const Selection& rows) const {
  if (rows.keys.empty() || table.has_tier()) return;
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
      "process; {}",
      Quote(spec.name), new_rows, RowBytes(spec), memory_limit_ >> 20, memory_remedy_);
}

}  // namespace rowhouse
