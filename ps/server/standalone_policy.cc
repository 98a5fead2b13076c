#include <glog/logging.h>

#include <string_view>

#include "ps/base/fail.h"
#include "ps/server/checkpoint_service.h"
#include "ps/server/follower.h"
#include "ps/server/request_kinds.h"
#include "ps/server/saved_sessions.h"
#include "ps/server/shard.h"

namespace rowhouse {
namespace {

// In a follower's folder, it says that the server was promoted, and leads whatever its flags say.
constexpr std::string_view kPromotedFile = "PROMOTED";

class StandalonePolicy final : public MembershipPolicy {
 public:
  StandalonePolicy(Shard& shard, const ShardOptions& options)
      : shard_(shard), executor_(shard.executor()), options_(options) {
    const bool follows = !options.leader.name.empty() && !WasPromoted();
    const bool restored = shard.keeps_snapshots() && Restore(follows);
    blank_ = !restored && !follows && options.shard.count > 1;
    if (!follows) return;
    follower_ = std::make_unique<Follower>(
        options.leader, options.shard, shard.run_id(), executor_.tables(),
        Follower::Hooks{.may_drop_tables = [this] { return !shard_.busy(); },
                        .changed =
                            [this](bool removes) {
                              removes ? executor_.TablesReplaced() : executor_.CountChange();
                            }});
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
    if (follower_ != nullptr && !OnlyReads(request))
      Fail<InputError>("this server is a follower, and only reads; send changes to its leader, {}",
                       options_.leader.name);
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

  Follower* follower() const override { return follower_.get(); }

  void Promote() override {
    if (follower_ == nullptr) return;
    if (!follower_->has_copy())
      Fail<InputError>("it has no copy of {} yet, so it has nothing to lead with",
                       options_.leader.name);
    if (!follower_->has_synced())
      Fail<InputError>(
          "it has not caught up with {} since it was restarted, so it has only its last snapshot; "
          "to lead with that, start it without $follow",
          options_.leader.name);
    if (follower_->hears_leader())
      Fail<TimeoutError>("its leader, {}, still answers; stop that first", options_.leader.name);
    if (snapshots_ != nullptr) SaveAsLeader();
    follower_ = nullptr;
    LOG(INFO) << "promoted: this server leads from now on";
  }

  void Stop() override {
    if (snapshots_ == nullptr) return shard_.Abort({wire::Fault::Other, "the server was stopped"});
    if (blank_) return;  // A snapshot would hide a loss from the next start.
    // Even without a change there may be new clients, who should be able to go on.
    const uint64_t step = snapshots_->SaveLast();
    LOG_IF(INFO, snapshots_->last_failure().empty()) << "saved the snapshot of step " << step;
  }

  bool finished() const override { return shard_.failure().has_value(); }

 private:
  void EndIfDisconnected(uint64_t client) {
    if (!shard_.IsConnected(client)) shard_.EndSession(client);
  }

  void SaveAsLeader() {
    const LogFolder folder = snapshots_->log_folder();
    try {
      if (folder.durability != Durability::kNothing)
        executor_.log().SetDurability(folder.durability);
      snapshots_->SaveLast();
      AppendFile(folder.files, folder.path / kPromotedFile).Sync();
      folder.files.SyncFolder(folder.path);
    } catch (const Error& error) {
      executor_.log().SetDurability(Durability::kNothing);
      Fail("it goes on following, since it cannot save: {}",
           snapshots_->last_failure().empty() ? error.what() : snapshots_->last_failure());
    }
  }

  bool WasPromoted() const {
    const SnapshotOptions& storage = options_.snapshots.storage;
    const Path file = storage.folder / kPromotedFile;
    if (!shard_.keeps_snapshots() || !FileSystem(storage.env).Exists(file)) return false;
    LOG(WARNING) << Spell(
        "this server was promoted, so it leads despite $follow; to follow again, remove {}",
        file.native());
    return true;
  }

  std::string StateToSave() {
    executor_.commits().Commit();
    return SaveSessions(shard_.clients());
  }

  // Returns whether there was a snapshot or a log.
  bool Restore(bool follows) {
    snapshots_ = std::make_unique<StandaloneSnapshots>(
        *executor_.snapshots(), executor_.log(),
        StandaloneSnapshots::Owner{.shard = options_.shard,
                                   .changes = [this] { return executor_.changes(); },
                                   .age = [this] { return shard_.age(); },
                                   .state = [this] { return StateToSave(); }});
    checkpoints_ = std::make_unique<CheckpointService>(*snapshots_, options_.shard, executor_,
                                                       shard_.clients());
    SessionRestorer sessions;
    const std::optional<SnapshotLabel> label = snapshots_->Restore();
    if (label) {
      LOG(INFO) << "resuming from the snapshot of step " << label->step;
      sessions.Start(*label);
    }
    LogFolder folder = snapshots_->log_folder();
    folder.accepts_loss = options_.accepts_loss;
    // A follower acknowledges no change.
    if (follows) folder.durability = Durability::kNothing;
    const bool replayed =
        snapshots_->Replay(folder, [&](std::string_view logged) { sessions.Update(logged); });
    LOG_IF(INFO, replayed) << "replayed the log up to step " << snapshots_->step();
    shard_.clients() = sessions.Finish(options_.timeout);
    for (auto& [id, client] : shard_.clients()) executor_.HoldAgain(client);
    if (executor_.log().replayed_removal()) executor_.BarRepliesFromSnapshots();
    return label || replayed;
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
  // Null on a leader.
  std::unique_ptr<Follower> follower_;
  // One of several servers that has neither a snapshot nor a client yet.
  bool blank_ = false;
};

}  // namespace

std::unique_ptr<MembershipPolicy> NewStandalonePolicy(Shard& shard, const ShardOptions& options) {
  return std::make_unique<StandalonePolicy>(shard, options);
}

}  // namespace rowhouse
