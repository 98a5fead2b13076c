#include "ps/server/executor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/server/reply.h"
#include "ps/server/request_kinds.h"
#include "ps/table/checks.h"
#include "ps/wire/checkpoint_codec.h"
#include "ps/wire/snapshot_codec.h"

namespace rowhouse {
namespace {

// A held push may be as large as the tables, and this much more for new rows.
constexpr uint64_t kMostNewHeldBytes = uint64_t{1} << 30;

// Requests in a sequence were verified when they came.
const wire::Request& CurrentRequest(const KnownClient& client) {
  return *wire::GetRequest(client.sequence.Current()->bytes.data());
}

// Records how far the client's calls have changed the tables, for checkpoints. The pushes for a
// group change nothing until the last of them is answered.
void NoteChange(KnownClient& client, const wire::Request& request) {
  const wire::Exchange* exchange = request.body_as_Exchange();
  if (request.change() == 0 ||
      (exchange != nullptr && exchange->combine() && !request.ends_change()))
    return;
  client.change_begun = request.change();
  if (request.ends_change()) client.change_finished = request.change();
}

}  // namespace

Executor::Executor(const ShardOptions& options, uint64_t seed, KnownClients& clients,
                   Outbox& outbox)
    : clients_(clients),
      tables_(options, seed),
      commits_(tables_.log(), clients, outbox),
      prefetches_(options.tier.enabled() && options.tier.wake) {
  if (!options.snapshots.enabled()) return;
  snapshots_ = std::make_unique<SnapshotManager>(options.snapshots, options.shard, tables_.set());
}

void Executor::Accept(KnownClient& client, const wire::Request& request, const Message& message) {
  client.replies.Acknowledge(request.acknowledged());
  const auto kept = client.replies.all().find(request.sequence());
  if (kept != client.replies.all().end()) return commits_.Answer(client, request, kept->second);
  if (const Outcome* outcome = client.sequence.OutcomeOf(request.sequence())) {
    if (!restoring())
      commits_.Answer(client, request, MakeReply(request, *outcome, tables_, stopping_));
    return;
  }
  client.sequence.Offer(request.sequence(), message);
  ready_.push_back(client.id);
  RunReadyClients();
}

void Executor::RunReadyClients() {
  for (; !ready_.empty(); ready_.pop_front()) {
    KnownClient& client = clients_.at(ready_.front());
    while (!client.waiting && client.sequence.Current() != nullptr) Run(client);
  }
}

void Executor::Resume() {
  // One client's request may be what another waits for.
  for (uint64_t before = UINT64_MAX; !deferred_.empty() && before != finished_requests_;) {
    before = finished_requests_;
    for (const uint64_t id : std::exchange(deferred_, {})) {
      clients_.at(id).waiting = false;
      ready_.push_back(id);
    }
    RunReadyClients();
  }
}

bool Executor::MustWait(const KnownClient& client, const wire::Request& request) const {
  const wire::Alter* alter = request.body_as_Alter();
  const bool drops =
      alter != nullptr && static_cast<TableChange::Kind>(alter->kind()) == TableChange::Kind::kDrop;
  const bool needs_idle_disk = drops || request.body_as_SnapshotCommand() != nullptr;
  const bool awaits_snapshot =
      log().needs_snapshot() && log().failure().empty() && NeedsLog(request);
  return restoring() || awaits_snapshot || (needs_idle_disk && snapshots_ && snapshots_->busy()) ||
         rules_->Defers(client, request);
}

// A request waits once for its rows. If they are evicted again before its turn, it reads them
// itself.
bool Executor::AwaitsTier(KnownClient& client, const wire::Exchange& exchange) {
  if (!prefetches_) return false;
  Tier& tier = *tables().tier();
  if (!client.prefetch) {
    const uint64_t before = tier.last_prefetch();
    tables_.Prefetch(exchange);
    client.prefetch = tier.last_prefetch() != before ? tier.last_prefetch() : 0;
  }
  return !tier.HasEnded(*client.prefetch) || (exchange.pushes()->size() > 0 && tier.IsBehind());
}

// A member of a group takes part although it is refused, as in HoldForGroup. One whose pushes were
// applied before a restart has nothing more to log.
void Executor::CheckLogRoom(KnownClient& client, const wire::Request& request) {
  if (!NeedsLog(request) || client.pushed) return;
  const wire::Exchange* exchange = request.body_as_Exchange();
  try {
    commits_.CheckRoom(*client.sequence.Current());
  } catch (const Error& error) {
    if (exchange == nullptr || (!exchange->combine() && exchange->rendezvous() == nullptr)) throw;
    client.held = {.refusal = ToRefusal(error)};
    client.pushed = true;
  }
}

void Executor::Defer(KnownClient& client) {
  client.waiting = true;
  deferred_.push_back(client.id);
}

void Executor::Run(KnownClient& client) {
  const wire::Request& request = CurrentRequest(client);
  if (MustWait(client, request)) return Defer(client);
  try {
    rules_->Authorize(client, request);
    CheckLogRoom(client, request);
    if (const wire::Exchange* exchange = request.body_as_Exchange())
      return AwaitsTier(client, *exchange) ? Defer(client) : Exchange(client, *exchange);
    if (const wire::SnapshotCommand* command = request.body_as_SnapshotCommand())
      return RunSnapshotCommand(client, *command);
    if (const wire::Checkpoint* command = request.body_as_Checkpoint()) {
      commits_.Commit();  // It may replace the tables.
      std::optional<CheckpointReply> reply =
          rules_->RunCheckpointCommand(client, DecodeCheckpointCommand(*command));
      if (!reply) return Defer(client);
      return Finish(client, {.checkpoint = std::make_shared<CheckpointReply>(std::move(*reply))});
    }
    if (const wire::Declare* declare = request.body_as_Declare()) {
      changes_ += declare->tables()->size() > 0 ? 1 : 0;
      tables_.Declare(*declare);
    } else if (const wire::Alter* alter = request.body_as_Alter()) {
      Alter(*alter);
    } else if (const wire::CommitRound* commit = request.body_as_CommitRound()) {
      staged_.CommitRound(*commit, combiner_);
    } else if (request.body_as_NotFinite() != nullptr) {
      ++not_finite_pushes_;
    } else if (request.body_as_Hello() != nullptr) {
      staged_.Forget(client.id);
    } else if (!ReadsState(request)) {
      Fail<InputError>("unknown kind of request {}", static_cast<int>(request.body_type()));
    }
    Finish(client, {});
  } catch (const Error& error) {
    const Refusal refusal = ToRefusal(error);
    if (refusal.fault == wire::Fault::NotFinite) ++not_finite_pushes_;
    client.held = {};
    Finish(client, {refusal});
  }
}

void Executor::Alter(const wire::Alter& request) {
  const TableChange change{static_cast<TableChange::Kind>(request.kind()), request.rate(),
                           request.step()};
  const std::unique_ptr<Table> dropped = tables_.Alter(request.table_id(), request.shape(), change);
  if (dropped != nullptr) return TablesReplaced();
  ++changes_;
}

// The pushes that wait for a group go to the new table of their name, if they fit it.
void Executor::TablesReplaced() {
  ++changes_;
  BarRepliesFromSnapshots();
  for (auto& [id, client] : clients_) {
    for (Piece& piece : client.held.pieces)
      piece.table = tables().TryFind(piece.table->id(), RowShapeOf(piece.table->spec()));
    std::erase_if(client.held.pieces, [](const Piece& piece) { return piece.table == nullptr; });
  }
}

void Executor::BarRepliesFromSnapshots() {
  for (auto& [id, client] : clients_) client.replies.BarFromSnapshots();
}

void Executor::Exchange(KnownClient& client, const wire::Exchange& exchange) {
  // A request is refused whole, so its pulls are checked before its pushes are applied.
  if (exchange.pushes()->size() > 0) tables_.CheckPulls(exchange);
  std::vector<Piece> pieces = tables_.CheckPushes(exchange);
  changes_ += pieces.empty() ? 0 : 1;
  tables_.CountPushed(pieces);
  if (exchange.staging() != 0) {
    Stage(client, std::move(pieces), static_cast<Staging>(exchange.staging()));
  } else if (exchange.combine()) {
    HoldForGroup(client, std::move(pieces));
  } else if (!client.pushed) {
    if (std::ranges::any_of(pieces, &Piece::erases)) BarRepliesFromSnapshots();
    tables_.Apply(pieces);
    client.pushed = true;
    if (!pieces.empty()) NoteChange(client, CurrentRequest(client));
  }
  if (exchange.rendezvous() != nullptr) {
    commits_.NoteSession(client.id);
    JoinRendezvous(client, *exchange.rendezvous());
  } else {
    Finish(client, {});
  }
}

void Executor::RunSnapshotCommand(KnownClient& client, const wire::SnapshotCommand& request) {
  const SnapshotCommand command = Decode(request);
  if (command.kind == SnapshotCommand::Kind::kRestore) {
    for (auto& [id, known] : clients_) known.held = {};  // they point to the tables that now go
    staged_ = {};
  }
  Finish(client, {.list = std::make_shared<SnapshotList>(snapshots_->Execute(command))});
}

bool Executor::Work() {
  const bool progressed = snapshots_->busy() && snapshots_->Work();
  if (snapshots_->busy()) return progressed;
  Resume();
  return true;
}

std::vector<ServerReport::Table> Executor::ReportTables() const {
  if (restoring()) return {};
  return tables_.Report();
}

std::vector<ServerReport::Trainer> Executor::ReportTrainers(uint32_t trainers) const {
  // A trainer's steps are in the group of its own that meets most often.
  std::map<uint64_t, Group::Progress> busiest = groups_.BusiestProgress();
  std::vector<ServerReport::Trainer> reports;
  for (const auto& [id, client] : clients_) {
    if (id < trainers)
      reports.push_back({id, busiest[id].arrivals, busiest[id].behind, client.liveness.silence()});
  }
  return reports;
}

// A member whose pushes are refused here still takes part, or else the group would be a step ahead
// on the other servers.
void Executor::HoldForGroup(KnownClient& client, std::vector<Piece> pieces) {
  try {
    if (!client.held.refusal) Hold(client, std::move(pieces), client.held);
  } catch (const Error& error) {
    client.held = {.refusal = ToRefusal(error)};
  }
}

void Executor::HoldAgain(KnownClient& client) {
  for (const Message& message : client.held.messages) {
    client.held.bytes += message.bytes.size();
    try {
      std::ranges::move(tables_.CheckPushes(*DecodeRequest(message).body_as_Exchange()),
                        std::back_inserter(client.held.pieces));
    } catch (const NotFoundError& dropped) {
      client.held.refusal = ToRefusal(dropped);
    }
  }
}

void Executor::Stage(const KnownClient& client, std::vector<Piece> pieces, Staging kind) {
  if (kind > Staging::kMasked) Fail<InputError>("no such kind of staged update");
  HeldPushes& held = staged_.Of(client.id);
  const bool masked = kind == Staging::kMasked;
  if (!held.pieces.empty() && held.masked != masked)
    Fail<InputError>("a staged update is of one kind");
  held.masked = masked;
  try {
    Hold(client, std::move(pieces), held);
  } catch (const Error&) {
    staged_.Forget(client.id);
    throw;
  }
}

void Executor::Hold(const KnownClient& client, std::vector<Piece> pieces, HeldPushes& held) {
  for (const Piece& piece : pieces) tables_.CheckRoom(piece);
  std::move(pieces.begin(), pieces.end(), std::back_inserter(held.pieces));
  held.bytes += held.messages.emplace_back(*client.sequence.Current()).bytes.size();
  if (held.bytes > kMostNewHeldBytes && held.bytes - kMostNewHeldBytes > tables_.bytes()) {
    Fail<InputError>("one step's push of {} MB is over the limit; use smaller batches",
                     held.bytes >> 20);
  }
}

void Executor::JoinRendezvous(KnownClient& client, const wire::Rendezvous& rendezvous) {
  Group& group = groups_.FindOrAdd(rendezvous);
  if (rendezvous.peeks()) {
    group.TakeSlot(rendezvous.size(), rendezvous.member(), client.id);
    return Finish(client,
                  {.payloads = std::make_shared<std::vector<std::string>>(group.Payloads())});
  }
  const std::vector<Group::Arrival> released =
      group.Arrive(rendezvous.size(), rendezvous.member(),
                   {client.id, rendezvous.slack(), rendezvous.weight(),
                    flatbuffers::GetString(rendezvous.payload()),
                    std::chrono::milliseconds(rendezvous.patience_ms()), rendezvous.turn()});
  client.waiting = true;
  if (!released.empty()) Release(group, released);
}

void Executor::Release(const Group& group, std::span<const Group::Arrival> released) {
  had_rendezvous_ = true;
  std::vector<Contribution> contributions;
  for (const Group::Arrival& arrival : released) {
    contributions.push_back({arrival.weight, clients_.at(arrival.client).held.pieces});
  }
  Outcome outcome;
  try {
    log().CheckRoom(0);
    for (const Contribution& contribution : contributions) tables_.CheckTier(contribution.pieces);
    combiner_.Apply(contributions);
  } catch (const Error& error) {
    outcome.refusal = ToRefusal(error);
  }
  for (const Group::Arrival& arrival : released) {
    KnownClient& client = clients_.at(arrival.client);
    changes_ += client.held.pieces.empty() ? 0 : 1;
    const std::optional<Refusal> refusal = std::exchange(client.held, {}).refusal;
    if (!outcome.payloads && Listens(CurrentRequest(client))) {
      outcome.payloads = std::make_shared<std::vector<std::string>>(group.Payloads());
    }
    Finish(client, refusal ? Outcome{refusal} : outcome);
    ready_.push_back(client.id);
  }
}

void Executor::Finish(KnownClient& client, Outcome outcome) {
  const wire::Request& request = CurrentRequest(client);
  const Message reply = MakeReply(request, outcome, tables_, stopping_);
  if (!OnlyReads(request) || request.body_as_Hello() != nullptr) commits_.NoteSession(client.id);
  if (NeedsLog(request)) client.last_change = request.sequence();
  commits_.Answer(client, request, reply);
  if (ReadsState(request)) client.replies.Keep(request.sequence(), reply);
  NoteChange(client, request);
  ++finished_requests_;
  outcome.checkpoint = nullptr;  // The kept reply has it.
  client.sequence.Finish(std::move(outcome));
  client.waiting = client.pushed = false;
  client.prefetch.reset();
}

void Executor::Forget(const KnownClient& client) {
  groups_.Leave(client.id);
  std::erase(deferred_, client.id);
  commits_.NoteSession(client.id);
}

void Executor::DropGroups() {
  groups_ = {};
  staged_ = {};
  had_rendezvous_ = false;
}

void Executor::Tick(Duration elapsed) {
  for (auto& [name, group] : groups_.all()) {
    for (const uint64_t id : group.Expire(elapsed)) {
      const std::string text = fmt::format("group {}: member {} did not come in time", Quote(name),
                                           fmt::join(group.Absent(), ", "));
      KnownClient& client = clients_.at(id);
      client.held = {};
      Finish(client, {Refusal{wire::Fault::Timeout, text}});
      ready_.push_back(id);
    }
  }
  RunReadyClients();
}

}  // namespace rowhouse
