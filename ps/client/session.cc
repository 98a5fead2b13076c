#include "ps/client/session.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/client/exchange_call.h"
#include "ps/client/link.h"
#include "ps/plan/plan.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "ps/wire/liveness.h"

namespace rowhouse {
namespace {

class HelloCall final : public Call {
 public:
  HelloCall(const SessionOptions& options, const SessionState& state)
      : options_(options), state_(state) {}

  Request Encode(uint32_t shard, size_t /*request*/, const RequestId& id) const override {
    Builder builder;
    const auto hello =
        wire::CreateHello(builder, shard, options_.servers.size(), options_.trainers,
                          rowhouse::Encode(builder, options_.job), state_.generation,
                          state_.rejoined, options_.is_scheduler, options_.round_token,
                          state_.found_tables, state_.durable, state_.read_only);
    return {EncodeRequest(builder, id, hello)};
  }

 private:
  const SessionOptions& options_;
  const SessionState& state_;
};

class DeclareCall final : public Call {
 public:
  explicit DeclareCall(std::span<const TableSpec> tables) {
    for (const TableSpec& table : tables) {
      CheckSpec(table);
      tables_.push_back(ToSettings(table));
    }
  }

  bool Changes() const override { return !tables_.empty(); }
  Changing ChangingOf(uint32_t /*shard*/, size_t /*request*/) const override {
    return Changes() ? Changing::kLastPart : Changing::kNothing;
  }

  Request Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const override {
    Builder builder;
    std::vector<Offset<wire::Settings>> tables;
    tables.reserve(tables_.size());
    for (const Settings& table : tables_) tables.push_back(rowhouse::Encode(builder, table));
    return {EncodeRequest(builder, id, wire::CreateDeclareDirect(builder, &tables))};
  }

 private:
  std::vector<Settings> tables_;
};

class CommitRoundCall final : public Call {
 public:
  explicit CommitRoundCall(RoundCommit commit) : commit_(std::move(commit)) {}

  bool Changes() const override { return true; }

  Request Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const override {
    const auto& [contributors, weights, unit, round_token] = commit_;
    Builder builder;
    const auto body =
        wire::CreateCommitRoundDirect(builder, &contributors, &weights, unit, round_token);
    return {EncodeRequest(builder, id, body)};
  }

 private:
  RoundCommit commit_;
};

// Has the first server count a push that never left.
class NotFiniteCall final : public Call {
 public:
  size_t Requests(uint32_t shard) const override { return shard == 0 ? 1 : 0; }

  Request Encode(uint32_t /*shard*/, size_t /*request*/, const RequestId& id) const override {
    Builder builder;
    return {EncodeRequest(builder, id, wire::CreateNotFinite(builder))};
  }
};

}  // namespace

Session::Session(SessionOptions options, Outbox& outbox) : options_(std::move(options)) {
  const size_t servers = options_.servers.size();
  if (servers == 0 || servers > kMostServers) {
    Fail<InputError>("{} endpoints were given; give from 1 to {}", servers, kMostServers);
  }
  links_.reserve(servers);
  for (uint32_t shard = 0; shard < servers; ++shard) links_.emplace_back(options_, shard, outbox);
  Start(std::make_shared<HelloCall>(options_, state_));
}

Session::~Session() = default;

std::shared_ptr<const Call> Session::Start(std::shared_ptr<Call> call) {
  if (ended_by_) std::rethrow_exception(ended_by_);
  call->number = ++calls_;
  for (Link& link : links_) link.Submit(call);
  return call;
}

std::shared_ptr<const Call> Session::Declare(std::span<const TableSpec> tables) {
  return Start(std::make_shared<DeclareCall>(tables));
}

std::shared_ptr<const Call> Session::Submit(Exchange exchange) {
  try {
    return Start(std::make_shared<ExchangeCall>(std::move(exchange), options_));
  } catch (const NotFiniteError&) {
    Start(std::make_shared<NotFiniteCall>());
    throw;
  }
}

std::shared_ptr<const ScanCall> Session::Scan(const TableSpec& table, ScanCursor from,
                                              bool with_states) {
  const auto call = std::make_shared<ScanCall>(table, from, links_.size(), with_states);
  Start(call);
  return call;
}

std::shared_ptr<const SnapshotCall> Session::RunSnapshotCommand(SnapshotCommand command) {
  const auto call = std::make_shared<SnapshotCall>(std::move(command), links_.size());
  Start(call);
  return call;
}

std::shared_ptr<const Call> Session::CommitRound(RoundCommit commit) {
  return Start(std::make_shared<CommitRoundCall>(std::move(commit)));
}

// A trainer must bring the same generation to every server, so it hears them all first. It joins
// the newest generation if that is still gathering, and otherwise starts the next.
void Session::OpenIfAllAnswered() {
  if (!std::all_of(links_.begin(), links_.end(),
                   [](const Link& link) { return link.ticket().has_value(); }))
    return;
  const Link::Ticket first = *links_[0].ticket();
  SessionState state{first.durable, options_.least_generation,
                     options_.may_rejoin && options_.least_generation == 0};
  for (const Link& link : links_) {
    const Link::Ticket& ticket = *link.ticket();
    if (options_.trainers > 0 && ticket.durable != first.durable) {
      Fail<InputError>("only some of the servers have a $snapshot_dir; give it to all, or to none");
    }
    state.rejoined &= ticket.under_way && ticket.generation == first.generation;
    state.durable |= ticket.durable;
    state.found_tables |= ticket.holds_tables;
    state.read_only |= ticket.read_only || options_.read_only;
    const bool starts_next = ticket.under_way && ticket.durable;
    state.generation = std::max(state.generation, ticket.generation + (starts_next ? 1 : 0));
  }
  if (state.rejoined) state.generation = first.generation;
  state_ = state;
  open_ = true;
  for (Link& link : links_) link.Open();
}

bool Session::stopping() const {
  return std::any_of(links_.begin(), links_.end(), std::mem_fn(&Link::stopping));
}

void Session::Handle(const Envelope& envelope) {
  const wire::Reply* reply = nullptr;
  try {
    reply = &DecodeReply(envelope.message);
    links_[envelope.peer].Handle(*reply, envelope.message.bytes.size());
    if (!open_ && !ended_by_) OpenIfAllAnswered();
  } catch (const Error& error) {
    if (reply != nullptr) return End(std::current_exception());
    const std::string server = options_.servers[envelope.peer].ToString();
    End(std::make_exception_ptr(Error(fmt::format("server {}: {}", server, error.what()))));
  }
}

void Session::Tick() {
  if (ended_by_) return;
  try {
    const Duration elapsed = tick_interval();
    for (Link& link : links_) link.Tick(elapsed);
  } catch (const Error&) {
    End(std::current_exception());
  }
}

Duration Session::timeout() const {
  Duration shortest = options_.timeout;
  for (const Link& link : links_) shortest = std::min(shortest, link.timeout());
  return shortest;
}

Duration Session::tick_interval() const { return TickInterval(timeout()); }

void Session::End(const std::exception_ptr& error) {
  if (ended_by_) return;
  ended_by_ = error;
  for (Link& link : links_) link.Abort(error);
}

void Session::Leave(const std::optional<std::string>& failure) {
  End(std::make_exception_ptr(Error("the client was closed")));
  for (Link& link : links_) link.SayGoodbye(failure);
}

bool Session::awaits_farewell() const {
  return std::any_of(links_.begin(), links_.end(), std::mem_fn(&Link::awaits_farewell));
}

bool Session::joined() const {
  return std::all_of(links_.begin(), links_.end(), std::mem_fn(&Link::joined));
}

std::vector<Endpoint> Session::Unanswered() const {
  std::vector<Endpoint> servers;
  for (size_t shard = 0; shard < links_.size(); ++shard) {
    if (!links_[shard].ticket()) servers.push_back(options_.servers[shard]);
  }
  return servers;
}

std::vector<Message> Session::Heartbeats() const {
  std::vector<Message> heartbeats;
  heartbeats.reserve(links_.size());
  for (const Link& link : links_) heartbeats.push_back(link.Heartbeat());
  return heartbeats;
}

}  // namespace rowhouse
