#include "ps/server/shard_tables.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/disk/disk_tier.h"
#include "ps/server/first_error.h"
#include "ps/table/checks.h"
#include "ps/table/search.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"
#include "ps/table/update.h"
#include "ps/wire/limits.h"
#include "ps/wire/report_codec.h"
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

// All in 32 bits.
Offset<wire::Values> GetInto(Builder& builder, const Table& table, const Selection& rows,
                             bool with_states) {
  Floats values(rows.size() * table.spec().width);
  Floats states(with_states ? rows.size() * StateFloats(table.spec()) : 0);
  std::vector<uint8_t> found(rows.size());
  table.Get(rows, {values.data(), found.data(), with_states ? states.data() : nullptr});
  const auto sent_values = builder.CreateVector(values.data(), values.size());
  const auto sent_states = builder.CreateVector(states.data(), states.size());
  return wire::CreateValues(builder, sent_values, {}, sent_states, builder.CreateVector(found));
}

Offset<wire::Scan> EncodeCursor(Builder& builder, const std::optional<ScanCursor>& cursor) {
  return cursor ? wire::CreateScan(builder, 0, cursor->partition, cursor->rank) : 0;
}

// Pieces may share one vector, so a short message could ask for a great deal of work.
void CountPiece(uint64_t bytes, uint64_t& total) {
  total += bytes + kPieceOverheadBytes;
  if (total <= kLongestMessage / 2) return;
  Fail<InputError>("a request may push or pull {} bytes at most", kLongestMessage / 2);
}

}  // namespace

ShardTables::ShardTables(const ShardOptions& options, uint64_t seed)
    : shard_(options.shard),
      tables_(options.memory_limit, options.threads, NewTier(options.tier)),
      log_(tables_, shard_, seed) {}

void ShardTables::Prefetch(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  const auto prefetch = [&](const wire::Rows& rows, bool for_push) {
    const Table* table = tables_.TryFind(rows.table_id());
    const std::span<const Key> keys = Elements(rows.keys());
    bytes += keys.size_bytes();
    if (table != nullptr && bytes <= kLongestMessage) table->Prefetch(keys, for_push);
  };
  for (const wire::Push* push : *request.pushes()) prefetch(*push->rows(), /*for_push=*/true);
  for (const wire::Rows* pull : *request.pulls()) prefetch(*pull, /*for_push=*/false);
}

void ShardTables::Declare(const wire::Declare& request) {
  for (const wire::Settings* settings : *request.tables()) {
    const TableSpec spec = ToTableSpec(Decode(*settings));
    CheckSpec(spec);
    tables_.Declare(spec, BlockOf(spec, shard_));
  }
}

std::unique_ptr<Table> ShardTables::Alter(TableId id, uint32_t shape, const TableChange& change) {
  if (change.kind == TableChange::Kind::kDrop) {
    counts_.erase(id);
    return tables_.Drop(id);
  }
  Table& table = tables_.Find(id, shape);
  CheckChange(table.spec(), table.rows(), change);
  if (change.kind == TableChange::Kind::kSetRate) {
    table.set_rate(change.rate);
  } else {
    table.set_clock({change.step, table.clock().pushes});
  }
  return nullptr;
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
  Table& table = tables_.Find(push.rows()->table_id(), push.rows()->shape());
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
  piece.erases = push.erases();
  if (piece.erases) CheckSparse(table.spec(), "erased");
  if (piece.indices.empty())
    CheckValueCount(table.spec(), piece.erases ? 0 : piece.rows.size(), piece.values.size());
  piece.states = Elements(push.values()->states());
  if (!piece.states.empty())
    CheckStates(table.spec(), piece.action == Action::kAssign ? piece.rows.size() : 0,
                piece.states);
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
    const TableSpec& spec = tables_.Find(pull->table_id(), pull->shape()).spec();
    const Selection rows = SelectionOf(*pull);
    CheckRows(spec, rows);
    const size_t floats = RowFloats(spec, pull->with_states());
    const size_t row_bytes =
        pull->gets() ? floats * sizeof(float) + 1 : spec.width * BytesOfAValue(PrecisionOf(*pull));
    CountPiece(rows.size() * row_bytes, bytes);
  }
  return bytes;
}

std::vector<Piece> ShardTables::CheckPushes(const wire::Exchange& request) const {
  uint64_t bytes = 0;
  std::vector<Piece> pieces;
  pieces.reserve(request.pushes()->size());
  const bool masked = static_cast<Staging>(request.staging()) == Staging::kMasked;
  for (const wire::Push* push : *request.pushes()) {
    const Piece& piece = pieces.emplace_back(Check(*push, masked));
    CountPiece(piece.erases ? piece.rows.keys.size_bytes()
                            : piece.values.size_bytes() + piece.states.size_bytes(),
               bytes);
    if (!piece.indices.empty() && (!request.combine() || request.staging() != 0)) {
      Fail<InputError>("only a push that a rendezvous combines may have indices");
    }
    if ((piece.erases || !piece.states.empty()) && (request.combine() || request.staging() != 0))
      Fail<InputError>("a push that erases rows or sets their state cannot be combined");
  }
  return pieces;
}

void ShardTables::CountPushed(std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) counts_[piece.table->id()].pushed += piece.rows.size();
}

// A refusal here ends no step. Otherwise a client that keeps retrying would age every row.
void ShardTables::CheckTier(std::span<const Piece> pieces) const {
  if (std::ranges::any_of(pieces, &Table::has_tier, &Piece::table))
    tables_.tier()->MakeRoomToChange(0);
}

void ShardTables::Apply(std::span<const Piece> pieces) {
  CheckTier(pieces);
  FirstError first_error;
  for (const Piece& piece : pieces) {
    first_error.Keep([&] {
      if (piece.erases) return dynamic_cast<SparseTable&>(*piece.table).Erase(piece.rows.keys);
      tables_.CheckRoom(*piece.table, piece.rows);
      piece.table->Apply(piece.rows, piece.values.data(), piece.action);
      if (!piece.states.empty()) piece.table->SetStates(piece.rows, piece.states.data());
    });
    if (piece.erases) continue;
    // The step ends all the same, as it does on the shards that had room.
    first_error.Keep([&] {
      if (!piece.ends_step) return piece.table->Trim();
      // An assignment is no step, so that loading rows does not advance the rate's schedule.
      piece.action == Action::kAssign ? piece.table->FinishAssignment() : piece.table->FinishStep();
    });
  }
  first_error.Throw();
}

std::vector<Offset<wire::Values>> ShardTables::Pull(const wire::Exchange& request,
                                                    Builder& builder) {
  std::vector<Offset<wire::Values>> pulled;
  pulled.reserve(request.pulls()->size());
  for (const wire::Rows* pull : *request.pulls()) {
    const Table& table = tables_.Find(pull->table_id());
    const Selection rows = SelectionOf(*pull);
    pulled.push_back(pull->gets() ? GetInto(builder, table, rows, pull->with_states())
                                  : ReadInto(builder, table, rows, PrecisionOf(*pull)));
    counts_[pull->table_id()].pulled += rows.size();
  }
  return pulled;
}

Offset<wire::Answer> ShardTables::Scan(const wire::Scan& request, Builder& builder) const {
  const Table& table = tables_.Find(request.table_id(), request.shape());
  CheckSparse(table.spec(), "scanned");
  ScannedRows rows;
  const auto cursor = dynamic_cast<const SparseTable&>(table).Scan(
      {request.partition(), request.rank()}, RowsInAScan(table.spec(), request.with_states()),
      request.with_states(), rows);
  const auto values = builder.CreateVector(rows.values.data(), rows.values.size());
  const auto states = builder.CreateVector(rows.states.data(), rows.states.size());
  const std::vector pulled = {wire::CreateValues(builder, values, {}, states)};
  return wire::CreateAnswerDirect(builder, &pulled, nullptr, &rows.keys,
                                  EncodeCursor(builder, cursor));
}

Offset<wire::Answer> ShardTables::Search(const wire::Search& request, Builder& builder) const {
  const wire::Scan& from = *request.from();
  const SearchHits hits = rowhouse::Search(tables_.Find(from.table_id(), from.shape()),
                                           {Elements(request.queries()),
                                            request.cosine(),
                                            Elements(request.bar_scores()),
                                            Elements(request.bar_keys()),
                                            {from.partition(), from.rank()}});
  const auto keys = builder.CreateVector(hits.keys);
  const auto queries = builder.CreateVector(hits.queries);
  const auto scores = builder.CreateVector(hits.scores);
  const auto rest = EncodeCursor(builder, hits.rest);
  wire::AnswerBuilder answer(builder);
  answer.add_keys(keys);
  answer.add_queries(queries);
  answer.add_scores(scores);
  answer.add_rest(rest);
  return answer.Finish();
}

Offset<wire::Answer> ShardTables::Describe(const wire::Describe& request, Builder& builder) const {
  const bool lists = request.name() == nullptr;
  const std::optional<ServerReport::Table> table =
      lists ? std::nullopt : Report(request.name()->string_view());
  const auto report = table ? Encode(builder, *table) : 0;
  const auto names = lists ? builder.CreateVectorOfStrings(Names()) : 0;
  wire::AnswerBuilder answer(builder);
  answer.add_report(report);
  answer.add_names(names);
  return answer.Finish();
}

std::vector<ServerReport::Table> ShardTables::Report() const {
  std::vector<ServerReport::Table> reports;
  for (const std::string& name : Names()) reports.push_back(Report(name).value());
  return reports;
}

std::optional<ServerReport::Table> ShardTables::Report(std::string_view name) const {
  const TableId id = IdOf({.name = std::string(name)});
  const Table* table = tables_.TryFind(id);
  if (table == nullptr) return std::nullopt;
  const RowCounts counts = counts_.contains(id) ? counts_.at(id) : RowCounts();
  return ServerReport::Table{ToSettings(table->spec()),
                             table->rows(),
                             table->bytes(),
                             table->step(),
                             counts.pulled,
                             counts.pushed,
                             table->rate(),
                             table->tier_counts()};
}

std::vector<std::string> ShardTables::Names() const {
  std::vector<std::string> names;
  for (const auto& [id, table] : tables_.all()) names.push_back(table->spec().name);
  std::ranges::sort(names);
  return names;
}

size_t RowsInAScan(const TableSpec& spec, bool with_states) {
  return 1 + kChunkBytes / (sizeof(Key) + RowFloats(spec, with_states) * sizeof(float));
}

}  // namespace rowhouse
