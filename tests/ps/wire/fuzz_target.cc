#include "tests/ps/wire/fuzz_target.h"

#include <algorithm>
#include <deque>

#include "ps/base/fail.h"
#include "ps/client/session.h"
#include "ps/server/shard.h"

namespace rowhouse {
namespace {

struct Queue : Outbox {
  void Send(Peer /*to*/, const Message& message) override { messages.push_back(message); }

  std::deque<Message> messages;
};

// A session's messages to and from a shard, one at a time.
class Line {
 public:
  Line(uint64_t client, Shard& shard, Queue& replies)
      : shard_(shard),
        replies_(replies),
        session_({.servers = {{"shard", 1}}, .client = client}, requests_) {}

  Session& session() { return session_; }
  Queue& requests() { return requests_; }

  // The message whose turn it is, or null.
  Message* Next() { return Due().empty() ? nullptr : &Due().front(); }

  void Deliver() {
    const bool is_reply = &Due() == &replies_.messages;
    const Envelope envelope{0, Due().front()};
    Due().pop_front();
    is_reply ? session_.Handle(envelope) : shard_.Handle(envelope);
  }

 private:
  std::deque<Message>& Due() {
    return replies_.messages.empty() ? requests_.messages : replies_.messages;
  }

  Shard& shard_;
  Queue& replies_;
  Queue requests_;
  Session session_;
};

bool Succeeded(const std::shared_ptr<const Call>& call) {
  try {
    call->ThrowIfFailed();
  } catch (const Error&) {
    return false;
  }
  return call->done();
}

// A request of a kind that only a client's backend makes. body(builder) gives it.
template <typename BodyMaker>
class BareCall final : public Call {
 public:
  explicit BareCall(BodyMaker body) : body_(body) {}

  Request Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const override {
    Builder builder;
    return {EncodeRequest(builder, id, body_(builder))};
  }

 private:
  BodyMaker body_;
};

class Conversation {
 public:
  Conversation() {
    const TableSpec* sparse = &tables_[0];
    const TableSpec* narrow = &tables_[1];
    const TableSpec* dense = &tables_[2];
    Session& session = line_.session();
    const auto ask = [&](auto body) {
      return session.Start(std::make_shared<BareCall<decltype(body)>>(body));
    };
    calls_ = {
        session.Declare(tables_),
        session.Submit(
            {.pushes = {{sparse, keys_, values_}, {narrow, keys_, values_, Action::kAdd}}}),
        session.Submit({.pushes = {{dense, {}, values_}}, .pulls = {{narrow, keys_, pulled_}}}),
        session.Submit({.pushes = {{sparse, keys_, values_}, {dense, {}, values_}},
                        .rendezvous = Rendezvous{.group = "all", .weight = 1, .payload = "note"},
                        .pulls = {{dense, {}, pulled_}}}),
        session.Submit({.pushes = {{dense, {}, std::span(values_).first(2), Action::kAdd, places_}},
                        .rendezvous = Rendezvous{.group = "all", .weight = 1}}),
        session.Scan(*sparse, {}),
        session.Submit({.pushes = {{.table = sparse,
                                    .keys = keys_,
                                    .values = values_,
                                    .action = Action::kAssign,
                                    .states = states_},
                                   {.table = narrow, .keys = keys_, .erases = true}},
                        .pulls = {{.table = sparse,
                                   .keys = keys_,
                                   .values = pulled_,
                                   .gets = true,
                                   .states = pulled_states_}}}),
        ask([this, sparse](Builder& builder) {
          const std::vector<float> bars(keys_.size(), -1);
          return wire::CreateSearchDirect(builder, wire::CreateScan(builder, IdOf(*sparse), 1, 1),
                                          &values_, /*cosine=*/true, &bars, &keys_);
        }),
        ask([](Builder& builder) { return wire::CreateDescribeDirect(builder, "dense"); }),
        ask([dense](Builder& builder) {
          return wire::CreateAlter(builder, IdOf(*dense), 0, 1, 0.5F);
        }),
        session.CommitRound({.round_token = 7})};
  }

  // Calls `visit` with each message, which it may change, and the number of those before it.
  template <typename Visitor>
  bool Run(const Visitor& visit) {
    size_t place = 0;
    const auto talk = [&] {
      for (; line_.Next() != nullptr; line_.Deliver()) visit(*line_.Next(), place++);
    };
    talk();
    // The session pings, and sends again what was lost.
    for (int tick = 0; tick < 2; ++tick) {
      line_.session().Tick();
      shard_.Tick();
      talk();
    }
    Builder builder;
    line_.requests().Send(0, EncodeRequest(builder, {}, wire::CreateInspect(builder)));
    line_.session().Leave(std::nullopt);
    talk();
    return std::ranges::all_of(calls_, Succeeded);
  }

  void CheckStillServing() {
    Line newcomer(UINT64_MAX, shard_, replies_);
    while (newcomer.Next() != nullptr) newcomer.Deliver();
    if (!newcomer.session().joined() || newcomer.session().ended())
      Fail("the shard stopped serving");
  }

 private:
  const std::vector<TableSpec> tables_ = {
      {.name = "sparse", .width = 2, .optimizer = {.kind = OptimizerKind::kAdam, .clip = 1}},
      {.name = "narrow",
       .width = 2,
       .initializer = {.spread = 1},
       .precision = Precision::kFloat16,
       .retention = {.admit_after = 2, .max_age = 1}},
      {.name = "dense", .kind = TableKind::kDense, .rows = 3, .width = 2}};
  const std::vector<Key> keys_ = {1, UINT64_MAX, 1};
  const std::vector<float> values_ = {1, 2, 3, 4, 5, 6};
  const std::vector<uint32_t> places_ = {1, 4};
  const std::vector<float> states_ = std::vector<float>(12, 1);
  std::vector<float> pulled_ = values_;
  std::vector<float> pulled_states_ = states_;
  Queue replies_;
  Shard shard_{{.memory_limit = 16 << 20}, 1, replies_};
  Line line_{1, shard_, replies_};
  std::vector<std::shared_ptr<const Call>> calls_;
};

}  // namespace

std::vector<FuzzInput> FuzzSeeds() {
  std::vector<FuzzInput> seeds;
  Conversation().Run([&](const Message& message, size_t place) {
    FuzzInput& seed = seeds.emplace_back(1, place);
    seed.insert(seed.end(), message.bytes.begin(), message.bytes.end());
  });
  return seeds;
}

bool RunConversation(std::span<const uint8_t> input) {
  Conversation conversation;
  const bool succeeded = conversation.Run([&](Message& message, size_t place) {
    if (input.empty() || place != input[0]) return;
    // A block of its own: aligned, and with an end that a sanitiser watches.
    const auto bytes = std::make_shared<FuzzInput>(input.begin() + 1, input.end());
    message = {bytes, *bytes};
  });
  conversation.CheckStillServing();
  return succeeded;
}

}  // namespace rowhouse

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rowhouse::RunConversation({data, size});
  return 0;
}
