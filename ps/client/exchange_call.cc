#include "ps/client/exchange_call.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/plan/plan.h"
#include "ps/table/table_set.h"
#include "ps/table/update.h"
#include "ps/wire/limits.h"
#include "ps/wire/values.h"

namespace rowhouse {
namespace {

// Calls copy(in the caller's array, in the message, count) for each run of a slice's elements.
template <typename Slice, typename Copier>
void ForEachRunOf(const Slice& slice, size_t width, const Copier& copy) {
  if (slice.positions == nullptr) return copy(slice.first * width, 0, slice.count * width);
  for (size_t i = 0; i < slice.count; ++i) copy(slice[i] * width, i * width, width);
}

template <typename Slice, typename T>
void GatherSlice(const Slice& slice, const T* from, size_t width, T* to) {
  ForEachRunOf(slice, width, [=](size_t own, size_t sent, size_t count) {
    std::copy_n(from + own, count, to + sent);
  });
}

template <typename Slice, typename T>
void ScatterSlice(const Slice& slice, std::span<const T> from, size_t width, std::span<T> to) {
  if (to.empty()) return;
  if (from.size() != slice.count * width) Fail("malformed reply: it does not match the pulls");
  ForEachRunOf(slice, width, [=](size_t own, size_t sent, size_t count) {
    std::copy_n(from.data() + sent, count, to.data() + own);
  });
}

}  // namespace

ExchangeCall::ExchangeCall(Exchange exchange, const SessionOptions& options)
    : exchange_(std::move(exchange)),
      patience_(options.startup_timeout),
      parts_(options.servers.size()) {
  CheckExchange(exchange_);
  const size_t shards = parts_.size();
  for (size_t i = 0; i < exchange_.pushes.size(); ++i) AddPush(i);
  for (uint32_t shard = 0; shard < shards && exchange_.rendezvous; ++shard) {
    std::vector<Part>& parts = parts_[shard];
    if (Hears(shard)) (parts.empty() ? parts.emplace_back() : parts.back()).meets = true;
  }
  for (size_t i = 0; i < exchange_.pulls.size(); ++i) {
    const Pull& pull = exchange_.pulls[i];
    const std::vector<Slice> slices = Route(i, *pull.table, pull.keys, true);
    for (uint32_t shard = 0; shard < shards; ++shard) {
      if (slices[shard].count > 0)
        Cut(slices[shard], BytesOfARow(*pull.table, !pull.states.empty()), false, parts_[shard]);
    }
  }
}

bool ExchangeCall::Hears(uint32_t shard) const {
  return !exchange_.home || shard == PayloadShard();
}

void ExchangeCall::AddPush(size_t index) {
  const Push& push = exchange_.pushes[index];
  const bool has_rows = !push.keys.empty() || !push.values.empty();
  const bool scattered = !push.indices.empty();
  // A shard hears even of a push that has nothing for it, so that a table's step is the same on
  // all.
  const std::vector<Slice> slices =
      scattered ? RouteIndices(index, push) : Route(index, *push.table, push.keys, has_rows);
  RowBytes row = scattered ? kIndexBytes : BytesOfARow(*push.table, !push.states.empty());
  if (push.erases) row.values = 0;
  for (uint32_t shard = 0; shard < parts_.size(); ++shard) {
    if (Hears(shard)) Cut(slices[shard], row, true, parts_[shard]);
  }
}

std::vector<ExchangeCall::Slice> ExchangeCall::Route(size_t index, const TableSpec& table,
                                                     std::span<const Key> keys, bool has_rows) {
  const auto shards = static_cast<uint32_t>(parts_.size());
  std::vector<Slice> slices(shards, {.index = index});
  if (!has_rows) return slices;
  if (table.kind == TableKind::kDense) {
    for (uint32_t shard = 0; shard < shards; ++shard) {
      const RowRange block = BlockOf(table, {shard, shards});
      slices[shard] = {index, block.first, block.count};
    }
  } else if (shards == 1) {
    slices[0].count = keys.size();
  } else {
    // A counting sort, which keeps the caller's order within each shard.
    std::vector<uint32_t>& positions = positions_.emplace_back(keys.size());
    for (const Key key : keys) ++slices[ShardOfKey(key, shards)].count;
    uint64_t first = 0;
    for (Slice& slice : slices) {
      slice.positions = positions.data();
      slice.first = first;
      first += std::exchange(slice.count, 0);
    }
    for (uint32_t i = 0; i < keys.size(); ++i) {
      Slice& slice = slices[ShardOfKey(keys[i], shards)];
      positions[slice.first + slice.count++] = i;
    }
  }
  return slices;
}

std::vector<ExchangeCall::Slice> ExchangeCall::RouteIndices(size_t index, const Push& push) const {
  const auto shards = static_cast<uint32_t>(parts_.size());
  const auto before = [&](uint64_t row) -> uint64_t {
    return std::ranges::lower_bound(push.indices, row * push.table->width) - push.indices.begin();
  };
  std::vector<Slice> slices(shards);
  for (uint32_t shard = 0; shard < shards; ++shard) {
    const auto [first, count] = BlockOf(*push.table, {shard, shards});
    slices[shard] = {index, before(first), before(first + count) - before(first)};
  }
  return slices;
}

ExchangeCall::RowBytes ExchangeCall::BytesOfARow(const TableSpec& table, bool with_states) {
  const size_t floats = RowFloats(table, with_states);
  return {table.kind == TableKind::kSparse ? sizeof(Key) : 0, floats * sizeof(float)};
}

Call::Changing ExchangeCall::ChangingOf(uint32_t shard, size_t request) const {
  const std::vector<Part>& parts = parts_[shard];
  // An arrival without pushes may be the one that applies a group's.
  const auto changes = [&](size_t i) {
    return i < parts.size() && (parts[i].meets || !parts[i].pushes.empty());
  };
  if (!changes(request)) return Changing::kNothing;
  return changes(request + 1) ? Changing::kPart : Changing::kLastPart;
}

void ExchangeCall::Cut(Slice slice, RowBytes row, bool is_push, std::vector<Part>& parts) {
  const auto [key_bytes, value_bytes] = row;
  const size_t request_row = key_bytes + (is_push ? value_bytes : 0);
  const size_t reply_row = is_push ? 0 : key_bytes + value_bytes;
  // A pull is cut as its push will be, which lets the server recognise the keys.
  const size_t row_bytes = key_bytes + value_bytes;
  const size_t limit = slice.count * row_bytes <= kUncutBytes ? kUncutBytes : kChunkBytes;
  const auto room = [&](const Part& part) -> uint64_t {
    const size_t used = is_push ? part.request_bytes : part.reply_bytes;
    return (limit - std::min(limit, used)) / row_bytes;
  };
  do {
    if (parts.empty() || room(parts.back()) == 0) parts.emplace_back();
    Part& part = parts.back();
    Slice taken = slice;
    taken.count = std::min(slice.count, std::max<uint64_t>(room(part), 1));
    slice.first += taken.count;
    slice.count -= taken.count;
    taken.last = slice.count == 0;
    (is_push ? part.pushes : part.pulls).push_back(taken);
    part.request_bytes += taken.count * request_row + kPieceOverheadBytes;
    part.reply_bytes += taken.count * reply_row + (is_push ? 0 : kPieceOverheadBytes);
  } while (slice.count > 0);
}

Offset<wire::Rows> ExchangeCall::EncodeRows(Builder& builder, const Pull& rows, bool with_states,
                                            const Slice& slice) const {
  const TableSpec& table = *rows.table;
  const bool dense = table.kind == TableKind::kDense;
  Key* to = nullptr;
  const auto keys = dense ? 0 : builder.CreateUninitializedVector(slice.count, &to);
  if (!dense) GatherSlice(slice, rows.keys.data(), 1, to);
  return wire::CreateRows(builder, IdOf(table), keys, dense ? slice.first : 0,
                          dense ? slice.count : 0, static_cast<uint8_t>(exchange_.precision),
                          RowShapeOf(table, with_states), rows.gets, with_states);
}

Offset<wire::Push> ExchangeCall::EncodePush(Builder& builder, const Slice& slice) const {
  const Push& push = exchange_.pushes[slice.index];
  Offset<flatbuffers::Vector<float>> states;
  if (!push.states.empty()) {
    float* to = nullptr;
    states = builder.CreateUninitializedVector(slice.count * StateFloats(*push.table), &to);
    GatherSlice(slice, push.states.data(), StateFloats(*push.table), to);
  }
  size_t width = push.indices.empty() ? push.table->width : 1;
  if (push.erases) width = 0;
  const auto gather = [&](float* to) { GatherSlice(slice, push.values.data(), width, to); };
  const auto values =
      EncodeValues(builder, exchange_.precision, slice.count * width, gather, states);
  const bool scattered = !push.indices.empty() && slice.count > 0;
  const auto indices =
      scattered ? builder.CreateVector(&push.indices[slice.first], slice.count) : 0;
  const auto rows = EncodeRows(builder, {push.table, push.keys}, !push.states.empty(),
                               push.indices.empty() ? slice : Slice());
  return wire::CreatePush(builder, rows, values, static_cast<uint8_t>(push.action), slice.last,
                          indices, push.erases);
}

uint32_t ExchangeCall::PayloadShard() const {
  return ShardOfHome(exchange_.home.value_or(0), parts_.size());
}

Offset<wire::Rendezvous> ExchangeCall::EncodeRendezvous(Builder& builder, uint32_t shard) const {
  const Rendezvous& rendezvous = *exchange_.rendezvous;
  const auto group = builder.CreateString(rendezvous.group);
  // Payloads go by way of one shard alone.
  const auto payload = shard == PayloadShard() ? builder.CreateString(rendezvous.payload) : 0;
  return wire::CreateRendezvous(
      builder, group, rendezvous.size, rendezvous.member, rendezvous.slack,
      rendezvous.weight.value_or(0), ToMilliseconds(patience_), payload,
      rendezvous.listens && shard == PayloadShard(), rendezvous.turn, rendezvous.peeks);
}

Call::Request ExchangeCall::Encode(uint32_t shard, size_t request, const RequestId& id) const {
  const Part& part = parts_[shard][request];
  Builder builder(part.request_bytes + 512);
  const auto rendezvous = part.meets ? EncodeRendezvous(builder, shard) : 0;
  std::vector<Offset<wire::Push>> pushes;
  pushes.reserve(part.pushes.size());
  for (const Slice& slice : part.pushes) pushes.push_back(EncodePush(builder, slice));
  std::vector<Offset<wire::Rows>> pulls;
  pulls.reserve(part.pulls.size());
  for (const Slice& slice : part.pulls) {
    const Pull& pull = exchange_.pulls[slice.index];
    pulls.push_back(EncodeRows(builder, pull, !pull.states.empty(), slice));
  }
  const bool combine = exchange_.rendezvous && exchange_.rendezvous->weight && !pushes.empty();
  const auto body = wire::CreateExchangeDirect(builder, &pushes, combine, rendezvous, &pulls,
                                               static_cast<uint8_t>(exchange_.staging));
  return {EncodeRequest(builder, id, body), part.reply_bytes};
}

void ExchangeCall::Deliver(uint32_t shard, size_t request, const wire::Answer& answer) {
  const Part& part = parts_[shard][request];
  if (flatbuffers::VectorLength(answer.pulled()) != part.pulls.size()) {
    Fail("malformed reply: it does not match the pulls");
  }
  for (size_t p = 0; p < part.pulls.size(); ++p) {
    const Slice& slice = part.pulls[p];
    const Pull& pull = exchange_.pulls[slice.index];
    const wire::Values& sent = *answer.pulled()->Get(p);
    Floats widened;
    ScatterSlice(slice, DecodeValues(sent, exchange_.precision, widened), pull.table->width,
                 pull.values);
    ScatterSlice(slice, Elements(sent.found()), 1, pull.found);
    ScatterSlice(slice, Elements(sent.states()), StateFloats(*pull.table), pull.states);
  }
  if (shard == PayloadShard() && answer.payloads() != nullptr) {
    for (const flatbuffers::String* payload : *answer.payloads())
      payloads_.push_back(payload->str());
  }
}

}  // namespace rowhouse
