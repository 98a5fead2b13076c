#include "ps/server/shard.h"

#include "ps/base/fail.h"
#include "ps/server/follower.h"
#include "ps/server/leader.h"
#include "ps/wire/liveness.h"
#include "ps/wire/report_codec.h"

namespace rowhouse {
namespace {

constexpr size_t kMostClients = 16384;
constexpr size_t kMostUnusedTickets = 1 << 16;

Message EncodePong(const KnownClient& client, const RequestId& id) {
  Builder builder;
  const Sequence& sequence = client.sequence;
  return EncodeReply(builder, id,
                     wire::CreatePong(builder, sequence.received(), sequence.answered()));
}

}  // namespace

std::string SharedIdText(uint64_t trainer) {
  return Spell("two trainers share the id {}; give each its own $trainer_id", trainer);
}

Shard::Shard(const ShardOptions& options, uint64_t first_incarnation, Outbox& outbox,
             std::function<void(ServerReport&)> complete_report)
    : options_(options),
      outbox_(outbox),
      complete_report_(std::move(complete_report)),
      first_incarnation_(first_incarnation),
      next_incarnation_(first_incarnation),
      executor_(options, first_incarnation, clients_, outbox),
      policy_((options.trainers > 0 ? NewJobPolicy : NewStandalonePolicy)(*this, options_)) {
  executor_.set_rules(*policy_);
}

bool Shard::Work() {
  bool progressed = true;
  try {
    progressed = executor_.Work();
  } catch (const Error& error) {
    Abort(ToRefusal(error));
  }
  policy_->Poll();
  return progressed;
}

void Shard::Resume() {
  executor_.Resume();
  policy_->Poll();
}

Duration Shard::tick_interval() const { return TickInterval(options_.timeout); }

void Shard::Handle(const Envelope& envelope) {
  RequestId id;
  try {
    const wire::Request& request = DecodeRequest(envelope.message);
    id = IdOf(request);
    Dispatch(envelope, request);
  } catch (const Error& error) {
    outbox_.Send(envelope.peer, EncodeRefusal(id, ToRefusal(error), /*fatal=*/true));
  }
}

bool Shard::ready() const { return follower() == nullptr || follower()->has_copy(); }

bool Shard::HandleFollower(const Envelope& envelope) {
  try {
    const wire::Request& request = DecodeRequest(envelope.message);
    const wire::Follow* follow = request.body_as_Follow();
    return follow == nullptr || AnswerFollower(IdOf(request), *follow, envelope.peer,
                                               options_.shard, executor_, outbox_);
  } catch (const Error&) {
    return true;
  }
}

void Shard::Dispatch(const Envelope& envelope, const wire::Request& request) {
  const Peer peer = envelope.peer;
  const RequestId id = IdOf(request);
  if (envelope.read_only) CheckReadOnly(request);
  if (request.body_as_Inspect() != nullptr) {
    Builder builder;
    return outbox_.Send(peer, EncodeReply(builder, id, Encode(builder, Report())));
  }
  if (const wire::Follow* follow = request.body_as_Follow()) {
    if (ready()) AnswerFollower(id, *follow, peer, options_.shard, executor_, outbox_);
    return;
  }
  if (request.body_as_Promote() != nullptr) {
    policy_->Promote();
    Builder builder;
    return outbox_.Send(peer, EncodeReply(builder, id, wire::CreateAnswer(builder)));
  }
  if (const wire::Goodbye* goodbye = request.body_as_Goodbye()) {
    Builder builder;
    outbox_.Send(peer, EncodeReply(builder, id, wire::CreateFarewell(builder)));
    const bool had_session = Find(id) != nullptr;
    if (had_session) EndSession(id.client);
    return policy_->Left(id, had_session, *goodbye);
  }
  if (failure_) std::rethrow_exception(ToException(*failure_));
  // Until then a client waits, as for a server that has not started.
  if (!ready()) return;
  if (request.body_as_Connect() != nullptr) return GiveTicket(envelope, id);
  const wire::Hello* hello = request.body_as_Hello();
  if (hello != nullptr && unused_tickets_.contains(id.incarnation)) Admit(peer, id, *hello);

  KnownClient* client = Find(id);
  if (client != nullptr) client->liveness.Heard();
  const wire::Ping* ping = request.body_as_Ping();
  if (ping != nullptr && ping->quiet()) {
    if (client != nullptr) client->heartbeat_peer = peer;
    return;
  }
  if (client == nullptr) FailWithoutSession(id);
  client->peer = peer;
  client->dormant = false;
  if (ping != nullptr) return Pong(*client, id, *ping);
  ++requests_;
  policy_->Arrived(*client, request);
  executor_.Accept(*client, request, envelope.message);
  policy_->Poll();
}

// A read-only key may open and use only read-only sessions, and may not join a job.
void Shard::CheckReadOnly(const wire::Request& request) const {
  if (request.body_as_Inspect() != nullptr) return;
  const wire::Hello* hello = request.body_as_Hello();
  const auto client = clients_.find(request.client());
  if (options_.trainers > 0 || request.body_as_Promote() != nullptr ||
      (hello != nullptr && !hello->read_only()) ||
      (client != clients_.end() && !client->second.read_only))
    Fail<InputError>(
        "this client's key allows only reading; give it one that `rowhouse keygen` made without "
        "$read_only");
}

bool Shard::IsConnected(uint64_t client) {
  const KnownClient& known = clients_.at(client);
  const Message probe = EncodePong(known, {client, known.incarnation});
  return outbox_.Probe(known.peer, probe) ||
         (known.heartbeat_peer && outbox_.Probe(*known.heartbeat_peer, probe));
}

void Shard::Pong(KnownClient& client, const RequestId& id, const wire::Ping& ping) {
  Sequence& sequence = client.sequence;
  if (ping.acknowledged() > sequence.answered()) {
    if (ping.last_change() > sequence.answered() || client.waiting) {
      EndSession(id.client);
      Fail<RolledBackError>(
          "the server was restarted from a snapshot that lacks some of this "
          "client's acknowledged pushes; connect again");
    }
    sequence.SkipTo(ping.acknowledged());  // only pulls were forgotten
  }
  outbox_.Send(client.peer, EncodePong(client, id));
}

void Shard::GiveTicket(const Envelope& envelope, const RequestId& id) {
  if (unused_tickets_.size() == kMostUnusedTickets) unused_tickets_.erase(unused_tickets_.begin());
  unused_tickets_.insert(next_incarnation_);
  Builder builder;
  const auto ticket = wire::CreateTicket(
      builder, next_incarnation_++, ToMilliseconds(options_.timeout), keeps_snapshots(),
      policy_->generation(), policy_->under_way(), executor_.holds_tables(), envelope.read_only);
  outbox_.Send(envelope.peer, EncodeReply(builder, id, ticket));
}

ServerReport Shard::Report() const {
  ServerReport report{.shard = options_.shard.index,
                      .shards = options_.shard.count,
                      .clients = static_cast<uint32_t>(clients_.size()),
                      .not_finite_pushes = executor_.not_finite_pushes(),
                      .tables = executor_.ReportTables(),
                      .trainers = executor_.ReportTrainers(policy_->trainers()),
                      .followers = static_cast<uint32_t>(executor_.log().followers()),
                      .leader = follower() != nullptr ? options_.leader.name : ""};
  if (complete_report_) complete_report_(report);
  return report;
}

void Shard::Admit(Peer peer, const RequestId& id, const wire::Hello& hello) {
  const auto earlier = clients_.find(id.client);
  if (earlier != clients_.end() && earlier->second.incarnation > id.incarnation) {
    // It counts as replaced, as if it had come first, so that its goodbye reveals the shared id.
    unused_tickets_.erase(id.incarnation);
    FailWithoutSession(id);
  }
  if (clients_.size() >= kMostClients) Fail("{} clients are connected, the limit", kMostClients);
  policy_->Admit(id.client, hello);
  EndSession(id.client, Refusal{wire::Fault::Input, SharedIdText(id.client)});
  unused_tickets_.erase(id.incarnation);
  clients_.emplace(id.client, KnownClient{Liveness(options_.timeout), id.client, id.incarnation,
                                          peer, hello.round_token()});
  clients_.at(id.client).read_only = hello.read_only();
}

std::vector<uint64_t> Shard::ClientIds() const {
  std::vector<uint64_t> ids;
  for (const auto& [id, client] : clients_) ids.push_back(id);
  return ids;
}

void Shard::CheckPlacement(const wire::Hello& hello) const {
  const ShardId own = options_.shard;
  if (hello.shard() != own.index || hello.shards() != own.count) {
    Fail<InputError>(
        "$endpoints makes this server number {} of {} for a client, but it is number {} of {}; "
        "give every process the same endpoints in the same order",
        hello.shard() + 1, hello.shards(), own.index + 1, own.count);
  }
}

KnownClient* Shard::Find(const RequestId& id) {
  const auto found = clients_.find(id.client);
  const bool current = found != clients_.end() && found->second.incarnation == id.incarnation;
  return current ? &found->second : nullptr;
}

bool Shard::IssuedHere(uint64_t incarnation) const {
  return incarnation >= first_incarnation_ && incarnation < next_incarnation_;
}

bool Shard::NeverJoined(const RequestId& id) const {
  return id.incarnation == 0 || unused_tickets_.contains(id.incarnation);
}

void Shard::FailWithoutSession(const RequestId& id) const {
  if (!IssuedHere(id.incarnation)) {
    Fail<RolledBackError>("the server was restarted, and {}",
                          keeps_snapshots() ? "went back to a snapshot" : "its tables are lost");
  }
  if (clients_.contains(id.client)) throw InputError(SharedIdText(id.client));
  policy_->ExplainLostSession();
  Fail<TimeoutError>("the server gave this client up after {} s of silence; connect again",
                     ToSeconds(options_.timeout));
}

void Shard::EndSession(uint64_t client, const std::optional<Refusal>& cause) {
  const auto found = clients_.find(client);
  if (found == clients_.end()) return;
  if (cause) Tell(found->second, *cause);
  executor_.Forget(found->second);
  clients_.erase(found);
  policy_->SessionEnded();
}

void Shard::Tell(const KnownClient& client, const Refusal& refusal) {
  outbox_.Send(client.peer,
               EncodeRefusal({client.id, client.incarnation}, refusal, /*fatal=*/true));
}

void Shard::Abort(const Refusal& cause) {
  if (failure_) return;
  failure_ = cause;
  failed_at_ = age_;
  for (const auto& [id, client] : clients_) Tell(client, cause);
}

void Shard::Tick() {
  const Duration elapsed = tick_interval();
  age_ += elapsed;
  std::vector<uint64_t> dead;
  for (auto& [id, client] : clients_) {
    client.liveness.Tick(elapsed);
    if (client.liveness.dead()) dead.push_back(id);
  }
  policy_->TimedOut(dead);
  for (const uint64_t id : dead) EndSession(id);
  executor_.Tick(elapsed);
  executor_.log().Tick(elapsed, options_.timeout);
  if (!executor_.log().failure().empty()) Commit();
  policy_->Poll();
}

}  // namespace rowhouse
