#include <glog/logging.h>

#include "ps/base/fail.h"
#include "ps/server/checkpoint_service.h"
#include "ps/server/saved_sessions.h"
#include "ps/server/shard.h"

namespace rowhouse {
namespace {

bool IsCheckpointCommand(const wire::Request& request, CheckpointCommand::Kind kind) {
  const wire::Checkpoint* command = request.body_as_Checkpoint();
  return command != nullptr && command->kind() == static_cast<uint8_t>(kind);
}

bool OnlyReads(const wire::Request& request) {
  if (const wire::Exchange* exchange = request.body_as_Exchange())
    return exchange->pushes()->size() == 0 && exchange->rendezvous() == nullptr;
  if (const wire::Declare* declare = request.body_as_Declare())
    return declare->tables()->size() == 0;
  return request.body_as_Hello() != nullptr || request.body_as_Describe() != nullptr ||
         request.body_as_Scan() != nullptr || request.body_as_Search() != nullptr ||
         IsCheckpointCommand(request, CheckpointCommand::Kind::kList);
}

class StandalonePolicy final : public MembershipPolicy {
 public:
  StandalonePolicy(Shard& shard, const ShardOptions& options)
      : shard_(shard), executor_(shard.executor()), options_(options) {
    const bool restored = shard.durable() && Restore();
    blank_ = !restored && options.shard.count > 1;
  }

  void Admit(uint64_t /*client*/, const wire::Hello& hello) override {
    shard_.CheckPlacement(hello);
    if (hello.trainers() > 0 || hello.round_token() != 0)
      Fail<InputError>("this server runs no training job; start it with `train $role=pserver`");
    if (!blank_) return;
    // A client makes tables only once every server has admitted it.
    if (hello.others_hold_tables()) ReportLoss(hello.any_is_durable());
    blank_ = false;
    if (snapshots_ == nullptr) return;
    // From now on this server is blank only if it has lost its folder.
    snapshots_->StartSave(0);
    snapshots_->EndSave();
  }

  bool Defers(const KnownClient& client, const wire::Request& request) const override {
    return checkpoints_ != nullptr && checkpoints_->Defers(client, request);
  }

  std::optional<CheckpointReply> RunCheckpointCommand(const KnownClient& client,
                                                      const CheckpointCommand& command) override {
    if (checkpoints_ == nullptr) FailWithoutSnapshots();
    return checkpoints_->Run(client, command);
  }

  void Authorize(const KnownClient& client, const wire::Request& request) const override {
    if (client.read_only && !OnlyReads(request)) Fail<InputError>("this client may only read");
    const wire::Exchange* exchange = request.body_as_Exchange();
    if (request.body_as_SnapshotCommand() != nullptr ||
        (exchange != nullptr && exchange->staging() != 0)) {
      Fail<InputError>("only the servers of a training job take that request");
    }
  }

  // The connections of a process that was killed close at once, so its restart need not wait for
  // the timeout to take its place in a group, or to take a checkpoint.
  void Arrived(const KnownClient& client, const wire::Request& request) override {
    std::optional<uint64_t> holder;
    const wire::Exchange* exchange = request.body_as_Exchange();
    if (exchange != nullptr && exchange->rendezvous() != nullptr)
      holder = executor_.HolderOf(*exchange->rendezvous());
    if (checkpoints_ != nullptr && IsCheckpointCommand(request, CheckpointCommand::Kind::kReserve))
      holder = checkpoints_->holder();
    if (holder && holder != client.id) EndIfDisconnected(*holder);
  }

  void SessionEnded() override {
    executor_.DropDesertedGroups();
    const std::optional<uint64_t> holder =
        checkpoints_ != nullptr ? checkpoints_->holder() : std::nullopt;
    if (holder && !shard_.clients().contains(*holder)) checkpoints_->Release();
  }

  void Poll() override {
    if (checkpoints_ == nullptr) return;
    for (const uint64_t client : checkpoints_->Poll(shard_.age())) {
      // The calls that a dormant one lacks were lost with the restart, and will never come.
      shard_.clients().at(client).dormant ? shard_.EndSession(client) : EndIfDisconnected(client);
    }
    executor_.Resume();
  }

  void Stop() override {
    if (snapshots_ == nullptr) return shard_.Abort({wire::Fault::Other, "the server was stopped"});
    if (blank_) return;  // A snapshot would hide a loss from the next start.
    // Even without a change there may be new clients, who should be able to go on.
    const uint64_t step = snapshots_->SaveLast();
    LOG(INFO) << "saved the snapshot of step " << step;
  }

  bool finished() const override { return shard_.failure().has_value(); }

 private:
  void EndIfDisconnected(uint64_t client) {
    if (!shard_.IsConnected(client)) shard_.EndSession(client);
  }

  bool Restore() {
    snapshots_ = std::make_unique<StandaloneSnapshots>(
        *executor_.snapshots(),
        StandaloneSnapshots::Owner{.changes = [this] { return executor_.changes(); },
                                   .age = [this] { return shard_.age(); },
                                   .state = [this] { return SaveSessions(shard_.clients()); }});
    checkpoints_ = std::make_unique<CheckpointService>(*snapshots_, options_.shard, executor_,
                                                       shard_.clients());
    const std::optional<SnapshotLabel> label = snapshots_->Restore();
    if (!label) return false;
    LOG(INFO) << "resuming from the snapshot of step " << label->step;
    shard_.clients() = RestoreSessions(*label, options_.timeout);
    for (auto& [id, client] : shard_.clients()) executor_.HoldAgain(client);
    return true;
  }

  void ReportLoss(bool any_is_durable) const {
    const std::string loss = fmt::format(
        "shard {} of {} has no snapshot{}, but the other servers hold tables, so its rows are lost",
        options_.shard.index, options_.shard.count,
        snapshots_ != nullptr ? " in " + snapshots_->manager().folder().native() : "");
    LOG(WARNING) << loss;
    // Where no server keeps snapshots, there is nothing to put back.
    if (options_.accepts_loss || !any_is_durable) return;
    Fail<InputError>(
        "{}; restart the server with the folder that it had in $snapshot_dir, or with "
        "$accept_loss to go on without them",
        loss);
  }

  Shard& shard_;
  Executor& executor_;
  const ShardOptions& options_;
  // These two are null without snapshots.
  std::unique_ptr<StandaloneSnapshots> snapshots_;
  std::unique_ptr<CheckpointService> checkpoints_;
  // One of several servers that has neither a snapshot nor a client yet.
  bool blank_ = false;
};

}  // namespace

std::unique_ptr<MembershipPolicy> NewStandalonePolicy(Shard& shard, const ShardOptions& options) {
  return std::make_unique<StandalonePolicy>(shard, options);
}

}  // namespace rowhouse
