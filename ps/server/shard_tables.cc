#include "ps/server/shard_tables.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

Selection SelectionOf(const wire::Rows& rows) {
  return {Elements(rows.keys()), {rows.first(), rows.count()}};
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

Piece ShardTables::Check(const wire::Push& push) const {
  Table& table = tables_.Find(push.rows()->table_id());
  const Piece piece{&table, SelectionOf(*push.rows()), Elements(push.values()),
                    static_cast<Action>(push.action()), push.last()};
  if (piece.action > Action::kAssign) Fail<InputError>("unknown action {}", push.action());
  CheckRows(table.spec(), piece.rows);
  CheckValueCount(table.spec(), piece.rows.size(), piece.values.size());
  CheckFinite(table.spec(), piece.values);
  tables_.CheckRoom(table, piece.rows);
  return piece;
}

void ShardTables::CheckPulls(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  for (const wire::Rows* pull : *request.pulls()) {
    const TableSpec& spec = tables_.Find(pull->table_id()).spec();
    const Selection rows = SelectionOf(*pull);
    CheckRows(spec, rows);
    CountPiece(rows.size() * spec.width * sizeof(float), bytes);
  }
}

std::vector<Piece> ShardTables::CheckPushes(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  std::vector<Piece> pieces;
  pieces.reserve(request.pushes()->size());
  for (const wire::Push* push : *request.pushes()) {
    CountPiece(pieces.emplace_back(Check(*push)).values.size_bytes(), bytes);
  }
  return pieces;
}

void ShardTables::Apply(std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) {
    piece.table->Apply(piece.rows, piece.values.data(), piece.action);
    if (piece.ends_step) piece.table->FinishStep();
  }
}

size_t ShardTables::PulledBytes(const wire::Exchange& request) const {
  size_t bytes = 0;
  for (const wire::Rows* pull : *request.pulls()) {
    const size_t width = tables_.Find(pull->table_id()).spec().width;
    bytes += SelectionOf(*pull).size() * width * sizeof(float) + kPieceOverheadBytes;
  }
  return bytes;
}

std::vector<Offset<wire::Values>> ShardTables::Pull(const wire::Exchange& request,
                                                    Builder& builder) const {
  std::vector<Offset<wire::Values>> pulled;
  pulled.reserve(request.pulls()->size());
  for (const wire::Rows* pull : *request.pulls()) {
    const Table& table = tables_.Find(pull->table_id());
    const Selection rows = SelectionOf(*pull);
    float* values = nullptr;
    const auto floats =
        builder.CreateUninitializedVector(rows.size() * table.spec().width, &values);
    table.Read(rows, values);
    pulled.push_back(wire::CreateValues(builder, floats));
  }
  return pulled;
}

}  // namespace rowhouse
