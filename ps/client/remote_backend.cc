#include "ps/client/remote_backend.h"

#include <functional>
#include <set>

#include "ps/base/fail.h"
#include "ps/client/connection.h"
#include "ps/table/table_set.h"
#include "ps/wire/checkpoint_codec.h"
#include "ps/wire/report_codec.h"

namespace rowhouse {
namespace {

// One request to each of some shards. Its functions may borrow, as it is always waited for.
class Question final : public Call {
 public:
  size_t Requests(uint32_t shard) const override { return goes_to(shard) ? 1 : 0; }
  bool Changes() const override { return changes; }
  Changing ChangingOf(uint32_t /*shard*/, size_t /*request*/) const override { return changing; }
  Request Encode(uint32_t shard, size_t /*request*/, const RequestId& id) const override {
    Builder builder;
    return {encode(builder, shard, id)};
  }
  void Deliver(uint32_t shard, size_t /*request*/, const wire::Answer& answer) override {
    if (read) read(shard, answer);
  }

  std::function<bool(uint32_t shard)> goes_to = [](uint32_t /*shard*/) { return true; };
  std::function<Message(Builder&, uint32_t shard, const RequestId&)> encode;
  std::function<void(uint32_t shard, const wire::Answer&)> read;
  bool changes = false;
  Changing changing = Changing::kNothing;
};

// body(builder, shard) makes the request's body.
template <typename BodyMaker>
std::shared_ptr<Question> NewQuestion(BodyMaker body) {
  auto question = std::make_shared<Question>();
  question->encode = [body](Builder& builder, uint32_t shard, const RequestId& id) {
    return EncodeRequest(builder, id, body(builder, shard));
  };
  return question;
}

template <typename T>
std::vector<T> CopyOf(const flatbuffers::Vector<T>* sent) {
  const std::span<const T> elements = Elements(sent);
  return {elements.begin(), elements.end()};
}

SearchHits DecodeHits(const wire::Answer& answer, size_t queries) {
  SearchHits hits{CopyOf(answer.queries()), CopyOf(answer.keys()), CopyOf(answer.scores())};
  if (hits.keys.size() != hits.queries.size() || hits.keys.size() != hits.scores.size() ||
      std::ranges::any_of(hits.queries, [=](uint32_t query) { return query >= queries; }))
    Fail("malformed reply: it is not a search's");
  if (const wire::Scan* rest = answer.rest()) hits.rest = {rest->partition(), rest->rank()};
  return hits;
}

class SocketBackend final : public RemoteBackend {
 public:
  SocketBackend(const SessionOptions& options, const WaitOptions& waits)
      : RemoteBackend(waits), connection_(std::make_unique<Connection>(options)) {}
  ~SocketBackend() override { Close(); }

  void Close() override {
    if (!std::exchange(closed_, true)) connection_->Close();
  }

 private:
  Session& session() const override { return connection_->session(); }
  void Drive(const Call& call, Time until) override { connection_->Wait(call, until); }

  const std::unique_ptr<Connection> connection_;
  bool closed_ = false;
};

}  // namespace

std::unique_ptr<Backend> ConnectBackend(const SessionOptions& options, const WaitOptions& waits) {
  auto backend = std::make_unique<SocketBackend>(options, waits);
  backend->Join();
  return backend;
}

void RemoteBackend::Wait(const Call& call, Time until) {
  try {
    do {
      Drive(call, std::min(until, deadline().next()));
      // Its heartbeats would keep the other servers waiting for it.
      if (session().ended()) return Close();
      if (call.done()) return;
      deadline().Check();
    } while (SystemClock().Now() < until);
  } catch (...) {
    // A call that is half sent cannot be taken back, and must let go of what it borrowed.
    session().End(std::current_exception());
    Close();
    throw;
  }
}

void RemoteBackend::Await(const Call& call) {
  Wait(call, Time::max());
  call.ThrowIfFailed();
}

void RemoteBackend::Join() { Await(*session().Declare({})); }

void RemoteBackend::Declare(const TableSpec& table) { Await(*session().Declare({&table, 1})); }

void RemoteBackend::Alter(const TableSpec& table, const TableChange& change) {
  const auto question = NewQuestion([&](Builder& builder, uint32_t /*shard*/) {
    return wire::CreateAlter(builder, IdOf(table), RowShapeOf(table),
                             static_cast<uint8_t>(change.kind), change.rate, change.step);
  });
  question->changes = true;
  question->changing = Call::Changing::kLastPart;
  Await(*session().Start(question));
}

std::vector<ServerReport::Table> RemoteBackend::Describe(std::string_view name) {
  std::vector<ServerReport::Table> reports;
  const auto question = NewQuestion([&](Builder& builder, uint32_t /*shard*/) {
    return wire::CreateDescribe(builder, builder.CreateString(name));
  });
  question->read = [&](uint32_t /*shard*/, const wire::Answer& answer) {
    if (answer.report() != nullptr) reports.push_back(Decode(*answer.report()));
  };
  Await(*session().Start(question));
  return reports;
}

std::vector<std::string> RemoteBackend::Names() {
  std::set<std::string> names;
  const auto question = NewQuestion(
      [](Builder& builder, uint32_t /*shard*/) { return wire::CreateDescribe(builder); });
  question->read = [&](uint32_t /*shard*/, const wire::Answer& answer) {
    if (answer.names() == nullptr) return;
    for (const flatbuffers::String* name : *answer.names()) names.insert(name->str());
  };
  Await(*session().Start(question));
  return {names.begin(), names.end()};
}

std::shared_ptr<const Call> RemoteBackend::Submit(Exchange exchange) {
  return session().Submit(std::move(exchange));
}

std::optional<ScanCursor> RemoteBackend::ScanPiece(const TableSpec& table, bool with_states,
                                                   ScanCursor from,
                                                   const Client::StateVisitor& visit) {
  const std::shared_ptr<const ScanCall> piece = session().Scan(table, from, with_states);
  Await(*piece);
  if (!piece->keys().empty()) visit(piece->keys(), piece->values(), piece->states());
  return piece->rest();
}

void RemoteBackend::Scan(const TableSpec& table, bool with_states,
                         const Client::StateVisitor& visit) {
  for (auto next = session().Scan(table, {}, with_states); next != nullptr;) {
    const std::shared_ptr<const ScanCall> piece = std::exchange(next, nullptr);
    Await(*piece);
    if (piece->rest()) next = session().Scan(table, *piece->rest(), with_states);
    if (!piece->keys().empty()) visit(piece->keys(), piece->values(), piece->states());
  }
}

std::vector<SearchHits> RemoteBackend::Search(const TableSpec& table, const SearchSlice& slice,
                                              std::span<const std::optional<ScanCursor>> cursors) {
  const auto question = NewQuestion([&](Builder& builder, uint32_t shard) {
    const auto send = [&](auto elements) {
      return builder.CreateVector(elements.data(), elements.size());
    };
    const auto queries = send(slice.queries);
    const auto bar_scores = send(slice.bar_scores);
    const auto bar_keys = send(slice.bar_keys);
    const ScanCursor cursor = cursors[shard].value();
    const auto from =
        wire::CreateScan(builder, IdOf(table), cursor.partition, cursor.rank, RowShapeOf(table));
    return wire::CreateSearch(builder, from, queries, slice.cosine, bar_scores, bar_keys);
  });
  std::vector<SearchHits> hits(shards());
  question->goes_to = [&](uint32_t shard) { return cursors[shard].has_value(); };
  question->read = [&](uint32_t shard, const wire::Answer& answer) {
    hits[shard] = DecodeHits(answer, slice.bar_keys.size());
  };
  Await(*session().Start(question));
  return hits;
}

std::vector<CheckpointReply> RemoteBackend::Run(const CheckpointCommand& command, Shards shards) {
  const uint32_t first = shards == Shards::kOthers ? 1 : 0;
  std::vector<CheckpointReply> replies((shards == Shards::kFirst ? 1 : this->shards()) - first);
  const auto question =
      NewQuestion([&](Builder& builder, uint32_t /*shard*/) { return Encode(builder, command); });
  question->goes_to = [&](uint32_t shard) { return shard - first < replies.size(); };
  question->read = [&](uint32_t shard, const wire::Answer& answer) {
    if (answer.checkpoint() == nullptr) Fail("malformed reply: it is not about a checkpoint");
    replies[shard - first] = DecodeCheckpointReply(*answer.checkpoint());
  };
  question->changes = command.kind == CheckpointCommand::Kind::kSwap;
  Await(*session().Start(question));
  return replies;
}

}  // namespace rowhouse
