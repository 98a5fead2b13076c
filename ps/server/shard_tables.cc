#include "ps/server/shard_tables.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"
#include "ps/wire/limits.h"
#include "ps/wire/staging.h"
#include "ps/wire/values.h"

namespace rowhouse {
namespace {

Selection SelectionOf(const wire::Rows& rows) {
  return {Elements(rows.keys()), {rows.first(), rows.count()}};
}

Precision PrecisionOf(const wire::Rows& rows) {
  const auto precision = static_cast<Precision>(rows.precision());
  if (precision > Precision::kBfloat16) Fail<InputError>("unknown precision {}", rows.precision());
  return precision;
}

Offset<wire::Values> ReadInto(Builder& builder, const Table& table, const Selection& rows,
                              Precision precision) {
  return EncodeValues(builder, precision, rows.size() * table.spec().width,
                      [&](float* values) { table.Read(rows, values); });
}

// Pieces may share one vector, so a short message could ask for a great deal of work.
void CountPiece(uint64_t bytes, uint64_t& total) {
  total += bytes + kPieceOverheadBytes;
  if (total <= kLongestMessage / 2) return;
  Fail<InputError>("a request may push or pull {} bytes at most", kLongestMessage / 2);
}

}  // namespace

void ShardTables::Declare(const wire::Declare& request) {
  for (const wire::Settings* settings : *request.tables()) {
    const TableSpec spec = ToTableSpec(Decode(*settings));
    CheckSpec(spec);
    tables_.Declare(spec, BlockOf(spec, shard_));
  }
}

void ShardTables::CheckRows(const TableSpec& spec, const Selection& rows) const {
  CheckKeys(spec, rows.keys);
  bool held = true;
  if (const RowRange range = rows.range; range.count > 0) {
    const RowRange block = BlockOf(spec, shard_);
    held = range.first >= block.first && range.count <= block.count &&
           range.first - block.first <= block.count - range.count;
  }
  if (shard_.count > 1) {
    for (const Key key : rows.keys) held &= ShardOfKey(key, shard_.count) == shard_.index;
  }
  if (!held) {
    Fail<InputError>("table {}: server {} of {} does not hold those rows", Quote(spec.name),
                     shard_.index, shard_.count);
  }
}

Piece ShardTables::Check(const wire::Push& push, bool masked) const {
  Table& table = tables_.Find(push.rows()->table_id());
  Piece piece{.table = &table,
              .rows = SelectionOf(*push.rows()),
              .values = {},
              .action = static_cast<Action>(push.action()),
              .ends_step = push.last()};
  piece.values = DecodeValues(*push.values(), PrecisionOf(*push.rows()), piece.widened);
  if (piece.action > Action::kAssign) Fail<InputError>("unknown action {}", push.action());
  piece.indices = Elements(push.indices());
  if (!piece.indices.empty()) {
    CheckIndices(table.spec(), piece.indices, piece.values.size());
    const uint64_t first = piece.indices.front() / table.spec().width;
    piece.rows = {.range = {first, piece.indices.back() / table.spec().width + 1 - first}};
  }
  CheckRows(table.spec(), piece.rows);
  if (piece.indices.empty()) CheckValueCount(table.spec(), piece.rows.size(), piece.values.size());
  if (!masked) {
    CheckPushed(table.spec(), piece.action, piece.values);
  } else if (table.spec().kind != TableKind::kDense) {
    Fail<InputError>("table {}: only a dense table can be masked", Quote(table.spec().name));
  }
  return piece;
}

size_t ShardTables::CheckPulls(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  for (const wire::Rows* pull : *request.pulls()) {
    const TableSpec& spec = tables_.Find(pull->table_id()).spec();
    const Selection rows = SelectionOf(*pull);
    CheckRows(spec, rows);
    CountPiece(rows.size() * spec.width * BytesOfAValue(PrecisionOf(*pull)), bytes);
  }
  return bytes;
}

std::vector<Piece> ShardTables::CheckPushes(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  std::vector<Piece> pieces;
  pieces.reserve(request.pushes()->size());
  const bool masked = static_cast<Staging>(request.staging()) == Staging::kMasked;
  for (const wire::Push* push : *request.pushes()) {
    CountPiece(pieces.emplace_back(Check(*push, masked)).values.size_bytes(), bytes);
    if (!pieces.back().indices.empty() && (!request.combine() || request.staging() != 0)) {
      Fail<InputError>("only a push that a rendezvous combines may have indices");
    }
  }
  return pieces;
}

void ShardTables::CountPushed(std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) counts_[IdOf(piece.table->spec())].pushed += piece.rows.size();
}

void ShardTables::Apply(std::span<const Piece> pieces) {
  std::exception_ptr full;
  for (const Piece& piece : pieces) {
    try {
      tables_.CheckRoom(*piece.table, piece.rows);
      piece.table->Apply(piece.rows, piece.values.data(), piece.action);
    } catch (const Error&) {
      // The step ends all the same, as it does on the shards that had room.
      full = std::current_exception();
    }
    if (!piece.ends_step) {
      piece.table->Trim();
    } else if (piece.action == Action::kAssign) {
      piece.table->FinishAssignment();  // Loading rows must not use up a schedule.
    } else {
      piece.table->FinishStep();
    }
  }
  if (full) std::rethrow_exception(full);
}

std::vector<Offset<wire::Values>> ShardTables::Pull(const wire::Exchange& request,
                                                    Builder& builder) {
  std::vector<Offset<wire::Values>> pulled;
  pulled.reserve(request.pulls()->size());
  for (const wire::Rows* pull : *request.pulls()) {
    const Table& table = tables_.Find(pull->table_id());
    const Selection rows = SelectionOf(*pull);
    pulled.push_back(ReadInto(builder, table, rows, PrecisionOf(*pull)));
    counts_[pull->table_id()].pulled += rows.size();
  }
  return pulled;
}

Offset<wire::Answer> ShardTables::Scan(const wire::Scan& request, Builder& builder) const {
  const Table& table = tables_.Find(request.table_id());
  const auto* sparse = dynamic_cast<const SparseTable*>(&table);
  if (sparse == nullptr) {
    Fail<InputError>("table {} is dense; pull it instead", Quote(table.spec().name));
  }
  const size_t most = 1 + kChunkBytes / (sizeof(Key) + table.spec().width * sizeof(float));
  std::vector<Key> keys;
  const auto cursor = sparse->Scan({request.partition(), request.rank()}, most, keys);
  const std::vector pulled = {ReadInto(builder, table, {keys}, Precision::kFloat32)};
  const auto rest = cursor ? wire::CreateScan(builder, 0, cursor->partition, cursor->rank) : 0;
  return wire::CreateAnswerDirect(builder, &pulled, nullptr, &keys, rest);
}

std::vector<ServerReport::Table> ShardTables::Report() const {
  std::vector<ServerReport::Table> reports;
  for (const auto& [id, table] : tables_.all()) {
    const RowCounts counts = counts_.contains(id) ? counts_.at(id) : RowCounts();
    reports.push_back({ToSettings(table->spec()), table->rows(), table->bytes(), table->step(),
                       counts.pulled, counts.pushed});
  }
  std::ranges::sort(reports, {}, &ServerReport::Table::name);
  return reports;
}

}  // namespace rowhouse
