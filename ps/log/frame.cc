#include "ps/log/frame.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/log/frame_generated.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"

namespace rowhouse {
namespace {

using ChangeList = flatbuffers::Vector<flatbuffers::Offset<logged::Change>>;

std::string_view BytesIn(const flatbuffers::Vector<uint8_t>* vector) {
  return vector != nullptr ? AsBytes(std::span(vector->data(), vector->size()))
                           : std::string_view();
}

Frame ViewOf(std::shared_ptr<const void> owner, std::span<const uint8_t> bytes) {
  const logged::Frame& frame = *logged::GetFrame(bytes.data());
  return {std::move(owner), bytes, frame.previous(), frame.id(), BytesIn(frame.sessions())};
}

Frame FinishFrame(flatbuffers::FlatBufferBuilder& builder,
                  flatbuffers::Offset<logged::Frame> root) {
  builder.TrackMinAlign(alignof(uint64_t));
  logged::FinishFrameBuffer(builder, root);
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return ViewOf(buffer, {buffer->data(), buffer->size()});
}

// Null if it has none.
const ChangeList* ChangesIn(const Frame& frame) {
  return logged::GetFrame(frame.bytes.data())->changes();
}

TableSpec SpecIn(const logged::Change& change) {
  Settings settings;
  for (uint32_t i = 0; i + 1 < flatbuffers::VectorLength(change.spec()); i += 2)
    settings.push_back({change.spec()->Get(i)->str(), change.spec()->Get(i + 1)->str()});
  return ToTableSpec(settings);
}

void ApplyFrame(const Frame& frame, ShardId shard, TableSet& tables,
                const std::function<void(const RecordsTag&, std::string_view)>& take_records) {
  if (ChangesIn(frame) == nullptr) return;
  for (const logged::Change* change : *ChangesIn(frame)) {
    const TableId id = change->table_id();
    if (change->kind() == logged::Kind::Declared) {
      const TableSpec spec = SpecIn(*change);
      tables.Declare(spec, BlockOf(spec, shard));
    } else if (change->kind() == logged::Kind::Dropped) {
      tables.Drop(id);
    } else if (change->kind() == logged::Kind::Retimed) {
      tables.Find(id).set_clock({change->steps(), change->pushes()});
      if (tables.Find(id).rate() != change->rate()) tables.Find(id).set_rate(change->rate());
    } else if (change->kind() == logged::Kind::Records) {
      take_records(
          {id, change->journal(), change->erased(), change->purges(), change->partition_keys()},
          BytesIn(change->records()));
    } else {
      Fail<InputError>("a change is of a kind that this version does not know; upgrade Rowhouse");
    }
  }
}

}  // namespace

std::optional<Frame> ToFrame(std::shared_ptr<const void> owner, std::span<const uint8_t> bytes) {
  constexpr size_t kLeastBytes = 16;
  if (bytes.size() < kLeastBytes || bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return std::nullopt;
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  return logged::VerifyFrameBuffer(verifier) ? std::optional(ViewOf(std::move(owner), bytes))
                                             : std::nullopt;
}

Frame FrameOfSessions(uint64_t state, std::string_view sessions) {
  flatbuffers::FlatBufferBuilder builder(sessions.size() + 128);
  return FinishFrame(builder, logged::CreateFrame(builder, state, state, 0,
                                                  builder.CreateVector(AsUnsigned(sessions).data(),
                                                                       sessions.size())));
}

struct FrameWriter::Open {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<logged::Change>> changes{};
};

FrameWriter::FrameWriter(size_t usual_bytes, uint64_t seed, std::function<void(Frame)> sealed)
    : usual_bytes_(usual_bytes), seed_(seed), sealed_(std::move(sealed)) {}

FrameWriter::~FrameWriter() = default;

// The builder starts with room for some small changes besides, so that it seldom has to move.
FrameWriter::Open& FrameWriter::Room(size_t bytes) {
  constexpr size_t kSpareBytes = 512;
  if (open_ != nullptr &&
      open_->builder.GetSize() + bytes > usual_bytes_ + (bytes == 0 ? 2 * kPieceBytes : 0))
    Seal();
  if (open_ == nullptr)
    open_ = std::make_unique<Open>(Open{flatbuffers::FlatBufferBuilder(bytes + kSpareBytes)});
  return *open_;
}

void FrameWriter::Declared(const Table& table) {
  std::vector<std::string> spec;
  for (const auto& [name, value] : ToSettings(table.spec())) spec.insert(spec.end(), {name, value});
  auto& [builder, changes] = Room(0);
  changes.push_back(logged::CreateChange(builder, logged::Kind::Declared, table.id(),
                                         builder.CreateVectorOfStrings(spec)));
}

void FrameWriter::Dropped(uint64_t table) {
  // It starts a frame, so that the frame can be applied twice.
  Seal();
  auto& [builder, changes] = Room(0);
  changes.push_back(logged::CreateChange(builder, logged::Kind::Dropped, table));
}

void FrameWriter::Retimed(const Table& table) {
  auto& [builder, changes] = Room(0);
  changes.push_back(logged::CreateChange(builder, logged::Kind::Retimed, table.id(), 0,
                                         table.clock().steps, table.clock().pushes, table.rate()));
}

char* FrameWriter::Records(const RecordsTag& tag, size_t bytes) {
  auto& [builder, changes] = Room(bytes);
  uint8_t* room = nullptr;
  const auto records = builder.CreateUninitializedVector(bytes, &room);
  changes.push_back(logged::CreateChange(builder, logged::Kind::Records, tag.table, 0, 0, 0, 0,
                                         tag.journal, tag.erased, tag.purges, tag.partition_keys,
                                         records));
  // That may have moved the builder's memory.
  return reinterpret_cast<char*>(flatbuffers::GetMutableTemporaryPointer(builder, records)->data());
}

void FrameWriter::Seal() {
  if (empty()) return;
  const std::unique_ptr<Open> open = std::move(open_);
  const uint64_t previous = std::exchange(state_, NewId());
  sealed_(FinishFrame(open->builder,
                      logged::CreateFrameDirect(open->builder, previous, state_, &open->changes)));
}

void FrameWriter::Skip() {
  open_ = nullptr;
  state_ = NewId();
}

bool DropsTables(const Frame& frame) {
  const ChangeList* changes = ChangesIn(frame);
  return flatbuffers::VectorLength(changes) > 0 && changes->Get(0)->kind() == logged::Kind::Dropped;
}

bool RemovesRows(const Frame& frame) {
  const ChangeList* changes = ChangesIn(frame);
  const auto purges = [](const logged::Change* change) { return change->purges(); };
  return DropsTables(frame) ||
         (changes != nullptr && std::any_of(changes->begin(), changes->end(), purges));
}

void CheckRoomFor(const Frame& frame, const TableSet& tables) {
  if (ChangesIn(frame) == nullptr) return;
  std::vector<Key> keys;
  for (const logged::Change* change : *ChangesIn(frame)) {
    const auto* table = dynamic_cast<const SparseTable*>(tables.TryFind(change->table_id()));
    if (table == nullptr || change->erased() || change->journal() != 0) continue;
    const std::string_view records = BytesIn(change->records());
    const size_t bytes = table->records().record_bytes();
    keys.resize(records.size() / bytes);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = FromBytes<Key>(&records[i * bytes]);
    tables.CheckRoom(*table, {keys});
  }
}

void ReplayFrame(const Frame& frame, ShardId shard, TableSet& tables) {
  ApplyFrame(frame, shard, tables, [&](const RecordsTag& tag, std::string_view records) {
    tables.Find(tag.table).Replay(tag, records);
  });
}

void LoadFrame(const Frame& frame, ShardId shard, TableSet& tables) {
  ApplyFrame(frame, shard, tables, [&](const RecordsTag& tag, std::string_view records) {
    const TableChunk chunk{
        tag.table, tag.journal, {tag.erased, tag.partition_keys, std::string(records)}};
    tables.Load(chunk, {});
    if (!tag.purges) return;
    tables.Load({tag.table, 1, chunk.chunk}, {});
    for (const Journal* journal : tables.Find(tag.table).journals()) {
      if (journal->cold() == nullptr) continue;
      for (const Key key : ItemsIn<Key>(records)) journal->cold()->Purge(key);
    }
  });
}

}  // namespace rowhouse
