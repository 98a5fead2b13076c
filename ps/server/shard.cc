#include "ps/server/shard.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "ps/base/fail.h"
#include "ps/wire/job_done.h"
#include "ps/wire/report_codec.h"
#include "ps/wire/ticks.h"

namespace rowhouse {
namespace {

constexpr size_t kMostClients = 16384;
constexpr size_t kMostUnusedTickets = 1 << 16;
constexpr std::string_view kRollingBack = "the job is rolling back to a snapshot";

std::string SharedId(uint64_t trainer) {
  return fmt::format("two trainers share the id {}; give each its own --trainer_id", trainer);
}

Message EncodePong(const KnownClient& client, const RequestId& id) {
  Builder builder;
  const Sequence& sequence = client.sequence;
  return EncodeReply(builder, id,
                     wire::CreatePong(builder, sequence.received(), sequence.answered()));
}

}  // namespace

Shard::Shard(const ShardOptions& options, uint64_t first_incarnation, Outbox& outbox,
             std::function<void(ServerReport&)> complete_report)
    : options_(options),
      outbox_(outbox),
      complete_report_(std::move(complete_report)),
      first_incarnation_(first_incarnation),
      next_incarnation_(first_incarnation),
      executor_(options, clients_, outbox) {
  if (options.trainers > 0) job_.emplace(options.trainers, options.federated, options.job);
  if (!job_ && durable()) solo_.emplace(*executor_.snapshots(), clients_, options_);
}

bool Shard::Work() {
  bool progressed = true;
  try {
    progressed = executor_.Work();
  } catch (const Error& error) {
    FailJob(ToRefusal(error));
  }
  ConsiderSnapshot();
  return progressed;
}

void Shard::ConsiderSnapshot() {
  if (solo_) solo_->Consider(executor_.changes(), age_);
}

bool Shard::AskJobToStop() {
  if (!job_ || !durable() || !executor_.has_met()) return false;
  executor_.AnnounceStop();
  return true;
}

void Shard::Stop() {
  if (solo_) return solo_->SaveLast(executor_.changes());
  FailJob({wire::Fault::Other, "the server was stopped"});
}

bool Shard::finished() const {
  if (!failure_) return job_ && job_->finished();
  // Trainers that were started with the others, and are still loading, should hear the cause too.
  constexpr Duration kStay = std::chrono::seconds(3);
  return !job_ || job_->Awaited().empty() || age_ - failed_at_ >= kStay;
}

std::string Shard::Awaited() const {
  return !job_ || job_->Awaited().empty() ? "" : job_->Name(job_->Awaited());
}

Duration Shard::tick_interval() const { return TickInterval(options_.timeout); }

void Shard::Handle(const Envelope& envelope) {
  RequestId id;
  try {
    const wire::Request& request = DecodeRequest(envelope.message);
    id = IdOf(request);
    Dispatch(envelope.peer, request, envelope.message);
  } catch (const Error& error) {
    outbox_.Send(envelope.peer, EncodeRefusal(id, ToRefusal(error), /*fatal=*/true));
  }
}

void Shard::Dispatch(Peer peer, const wire::Request& request, const Message& message) {
  const RequestId id = IdOf(request);
  if (request.body_as_Inspect() != nullptr) {
    Builder builder;
    return outbox_.Send(peer, EncodeReply(builder, id, Encode(builder, Report())));
  }
  if (const wire::Goodbye* goodbye = request.body_as_Goodbye()) {
    Builder builder;
    outbox_.Send(peer, EncodeReply(builder, id, wire::CreateFarewell(builder)));
    return Dismiss(id, *goodbye);
  }
  if (failure_) std::rethrow_exception(ToException(*failure_));
  if (request.body_as_Connect() != nullptr) return GiveTicket(peer, id);
  const wire::Hello* hello = request.body_as_Hello();
  if (hello != nullptr && unused_tickets_.contains(id.incarnation)) Admit(peer, id, *hello);

  KnownClient* client = Find(id);
  if (client != nullptr) client->silence = {};
  const wire::Ping* ping = request.body_as_Ping();
  if (ping != nullptr && ping->quiet()) {
    if (client != nullptr) client->heartbeat_peer = peer;
    return;
  }
  if (client == nullptr) FailStranger(id);
  client->peer = peer;
  if (ping != nullptr) return Pong(*client, id, *ping);
  ++requests_;
  const wire::Exchange* exchange = request.body_as_Exchange();
  if (!job_ && exchange != nullptr && exchange->rendezvous() != nullptr) {
    DropDeadRival(id.client, *exchange->rendezvous());
  }
  executor_.Accept(*client, request, message);
  ConsiderSnapshot();
}

// The connections of a process that was killed close at once, so its restart need not wait for the
// timeout to take its place in a group.
void Shard::DropDeadRival(uint64_t newcomer, const wire::Rendezvous& seat) {
  const std::optional<uint64_t> holder = executor_.HolderOf(seat);
  if (!holder || holder == newcomer) return;
  KnownClient& rival = clients_.at(*holder);
  const Message probe = EncodePong(rival, {rival.id, rival.incarnation});
  if (outbox_.Probe(rival.peer, probe)) return;
  if (rival.heartbeat_peer && outbox_.Probe(*rival.heartbeat_peer, probe)) return;
  Drop(rival);
}

void Shard::Pong(KnownClient& client, const RequestId& id, const wire::Ping& ping) {
  Sequence& sequence = client.sequence;
  if (ping.acknowledged() > sequence.answered()) {
    if (ping.last_change() > sequence.answered() || client.waiting) {
      Fail<RolledBackError>(
          "the server was restarted from a snapshot that lacks some of this "
          "client's acknowledged pushes; connect again");
    }
    sequence.SkipTo(ping.acknowledged());  // only pulls were forgotten
  }
  outbox_.Send(client.peer, EncodePong(client, id));
}

void Shard::GiveTicket(Peer peer, const RequestId& id) {
  if (unused_tickets_.size() == kMostUnusedTickets) unused_tickets_.erase(unused_tickets_.begin());
  unused_tickets_.insert(next_incarnation_);
  Builder builder;
  const auto ticket = wire::CreateTicket(
      builder, next_incarnation_++, ToMilliseconds(options_.timeout), durable(),
      job_ ? job_->generation() : 0, job_ && executor_.has_met(), executor_.holds_tables());
  outbox_.Send(peer, EncodeReply(builder, id, ticket));
}

ServerReport Shard::Report() const {
  ServerReport report{.shard = options_.shard.index,
                      .shards = options_.shard.count,
                      .clients = static_cast<uint32_t>(clients_.size()),
                      .not_finite_pushes = executor_.not_finite_pushes(),
                      .tables = executor_.ReportTables(),
                      .trainers = executor_.ReportTrainers(job_ ? job_->own_trainers() : 0)};
  if (complete_report_) complete_report_(report);
  return report;
}

void Shard::Admit(Peer peer, const RequestId& id, const wire::Hello& hello) {
  const auto earlier = clients_.find(id.client);
  if (earlier != clients_.end() && earlier->second.incarnation > id.incarnation) FailStranger(id);
  try {
    CheckHello(id.client, hello);
  } catch (const InputError& error) {
    // Before the job has begun there is no telling who is wrong, so nobody is left waiting.
    if (job_ && !begun() && hello.trainers() > 0 && hello.round_token() == 0)
      FailJob(ToRefusal(error));
    throw;
  }
  if (job_ && hello.round_token() == 0) JoinJob(id.client, hello);
  if (!job_) CheckForLoss(hello);
  if (solo_) solo_->BeforeAdmitting();
  has_admitted_ = true;
  if (const auto replaced = clients_.find(id.client); replaced != clients_.end()) {
    Tell(replaced->second, {wire::Fault::Input, SharedId(id.client)});
    Drop(replaced->second);
  }
  unused_tickets_.erase(id.incarnation);
  clients_[id.client] = {.id = id.client,
                         .incarnation = id.incarnation,
                         .peer = peer,
                         .round_token = hello.round_token()};
}

// A client makes tables only once every server has admitted it. So a standalone server that is new
// while the others hold tables has lost its rows.
void Shard::CheckForLoss(const wire::Hello& hello) const {
  if (!hello.others_hold_tables() || has_admitted_ || (solo_ && !solo_->blank())) return;
  const std::string loss = fmt::format(
      "shard {} of {} has no snapshot{}, but the other servers hold tables, so its rows are lost",
      options_.shard.index, options_.shard.count,
      solo_ ? " in " + options_.snapshots.storage.folder.native() : "");
  LOG(WARNING) << loss;
  // Where no server keeps snapshots, there is nothing to put back.
  if (options_.accepts_loss || !hello.any_is_durable()) return;
  Fail<InputError>(
      "{}; restart the server with the folder that it had in --snapshot_dir, or with --accept_loss "
      "to go on without them",
      loss);
}

void Shard::JoinJob(uint64_t trainer, const wire::Hello& hello) {
  if (job_->done()) {
    if (const auto dead = clients_.find(trainer); dead != clients_.end()) Drop(dead->second);
    job_->Leave(trainer);
    Fail<JobDoneError>("the job has finished");
  }
  if (hello.generation() > job_->generation() && durable()) {
    for (const uint64_t other : ClientIds()) {
      if (other == trainer) continue;
      Tell(clients_.at(other), {wire::Fault::RolledBack, std::string(kRollingBack)});
      Drop(clients_.at(other));
    }
    executor_.Disband();
    job_->StartGeneration(hello.generation());
    gathering_since_ = age_;
  } else if (hello.generation() != job_->generation() || executor_.has_met() != hello.rejoins()) {
    if (durable()) Fail<RolledBackError>("{}", kRollingBack);
    if (hello.is_scheduler())
      Fail<InputError>(
          "the job is under way, and without --snapshot_dir on the servers its scheduler cannot be "
          "restarted");
    Fail<InputError>(
        "the job is under way, and without --snapshot_dir a trainer cannot rejoin it: "
        "trainer {} was restarted, or {}",
        trainer, SharedId(trainer));
  }
  job_->Join(trainer, hello.is_scheduler(), Decode(*hello.job()));
}

std::vector<uint64_t> Shard::ClientIds() const {
  std::vector<uint64_t> ids;
  for (const auto& [id, client] : clients_) ids.push_back(id);
  return ids;
}

void Shard::CheckHello(uint64_t client, const wire::Hello& hello) {
  const ShardId own = options_.shard;
  if (hello.shard() != own.index || hello.shards() != own.count) {
    Fail<InputError>(
        "--endpoints makes this server number {} of {} for a client, but it is number {} of {}; "
        "give every process the same endpoints in the same order",
        hello.shard() + 1, hello.shards(), own.index + 1, own.count);
  }
  if (job_.has_value() != (hello.trainers() > 0)) {
    Fail<InputError>(
        "{}", job_ ? "this server belongs to a training job; start one with `rowhouse serve`"
                   : "this server runs no training job; start it with `train --role=pserver`");
  }
  if (hello.round_token() != 0) {
    if (client < ParticipantId(0)) Fail<InputError>("a guest cannot have the id {}", client);
  } else if (job_) {
    job_->CheckAgreement(client, hello.trainers(), hello.is_scheduler(), Decode(*hello.job()));
    if (durable()) executor_.snapshots()->Adopt(Decode(*hello.job()));
  }
  if (clients_.size() >= kMostClients) Fail("{} clients are connected, the limit", kMostClients);
}

void Shard::Dismiss(const RequestId& id, const wire::Goodbye& goodbye) {
  KnownClient* client = Find(id);
  if (client != nullptr) Drop(*client);
  if (!job_ || id.client >= ParticipantId(0)) return;
  const bool never_joined = id.incarnation == 0 || unused_tickets_.contains(id.incarnation);
  if (client == nullptr && !(never_joined && job_->Awaits(id.client))) {
    // A trainer that was replaced is still alive, so the other was not its restart.
    const bool replaced =
        !never_joined && IssuedHere(id.incarnation) && clients_.contains(id.client);
    if (replaced && !begun()) FailJob({wire::Fault::Input, SharedId(id.client)});
    return;
  }
  job_->Leave(id.client);
  if (goodbye.failure() == nullptr) job_->MarkDone();
  if (job_->done()) return;
  const std::string_view failure = goodbye.failure()->string_view().substr(0, kLongestPayload);
  FailJob({wire::Fault::Other, fmt::format("{} failed: {}", job_->Name({id.client}), failure)});
}

KnownClient* Shard::Find(const RequestId& id) {
  const auto found = clients_.find(id.client);
  const bool current = found != clients_.end() && found->second.incarnation == id.incarnation;
  return current ? &found->second : nullptr;
}

bool Shard::IssuedHere(uint64_t incarnation) const {
  return incarnation >= first_incarnation_ && incarnation < next_incarnation_;
}

void Shard::FailStranger(const RequestId& id) const {
  if (!IssuedHere(id.incarnation)) {
    Fail<RolledBackError>("the server was restarted, and {}",
                          durable() ? "went back to a snapshot" : "its tables are lost");
  }
  if (job_ && durable() && !clients_.contains(id.client)) {
    Fail<RolledBackError>("{}", kRollingBack);
  }
  if (clients_.contains(id.client)) Fail<InputError>("{}", SharedId(id.client));
  Fail<TimeoutError>("the server gave this client up after {} s of silence; connect again",
                     ToSeconds(options_.timeout));
}

void Shard::Drop(KnownClient& client) {
  executor_.Forget(client);
  clients_.erase(uint64_t{client.id});
}

void Shard::Tell(const KnownClient& client, const Refusal& refusal) {
  outbox_.Send(client.peer,
               EncodeRefusal({client.id, client.incarnation}, refusal, /*fatal=*/true));
}

void Shard::FailJob(const Refusal& cause) {
  if (failure_) return;
  failure_ = cause;
  failed_at_ = age_;
  for (const auto& [id, client] : clients_) Tell(client, cause);
}

void Shard::Tick() {
  const Duration elapsed = tick_interval();
  age_ += elapsed;
  std::vector<uint64_t> silent;
  for (auto& [id, client] : clients_) {
    if ((client.silence += elapsed) > options_.timeout) silent.push_back(id);
  }
  std::vector<uint64_t> members = silent;
  std::erase_if(members, [&](uint64_t id) { return !job_ || id >= ParticipantId(0); });
  if (!members.empty() && !job_->done()) {
    FailJob({wire::Fault::Timeout,
             fmt::format("{} has been silent for {} s (--timeout_secs); see its log",
                         job_->Name(members), ToSeconds(options_.timeout))});
  }
  for (const uint64_t id : silent) Drop(clients_.at(id));
  for (const uint64_t id : members) job_->Leave(id);
  if (age_ - gathering_since_ >= options_.startup_timeout && !Awaited().empty()) {
    FailJob({wire::Fault::Timeout,
             fmt::format("{} did not join within {} s (--startup_timeout_secs); start it",
                         Awaited(), ToSeconds(options_.startup_timeout))});
  }
  executor_.Tick(elapsed);
  ConsiderSnapshot();
}

}  // namespace rowhouse
