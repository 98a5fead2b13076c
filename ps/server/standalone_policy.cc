#include <glog/logging.h>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/server/saved_sessions.h"
#include "ps/server/shard.h"
#include "ps/snapshot/coordinator.h"

namespace rowhouse {
namespace {

// The steps of its snapshots count the requests that changed a table.
class StandalonePolicy final : public MembershipPolicy {
 public:
  StandalonePolicy(Shard& shard, const ShardOptions& options)
      : shard_(shard),
        executor_(shard.executor()),
        snapshots_(executor_.snapshots()),
        options_(options) {
    const bool restored = snapshots_ != nullptr && Restore();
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
    Save(0);
    snapshots_->Finish();
  }

  void Authorize(const KnownClient& /*client*/, const wire::Request& request) const override {
    const wire::Exchange* exchange = request.body_as_Exchange();
    if (request.body_as_SnapshotCommand() != nullptr ||
        (exchange != nullptr && exchange->staging() != 0)) {
      Fail<InputError>("only the servers of a training job take that request");
    }
  }

  // The connections of a process that was killed close at once, so its restart need not wait for
  // the timeout to take its place in a group.
  void Arrived(const KnownClient& client, const wire::Request& request) override {
    const wire::Exchange* exchange = request.body_as_Exchange();
    if (exchange == nullptr || exchange->rendezvous() == nullptr) return;
    const std::optional<uint64_t> holder = executor_.HolderOf(*exchange->rendezvous());
    if (holder && holder != client.id && !shard_.IsConnected(*holder)) shard_.EndSession(*holder);
  }

  void SessionEnded() override { executor_.DropDesertedGroups(); }

  void Poll() override {
    if (snapshots_ == nullptr || snapshots_->busy()) return;
    EndSave();
    if (coordinator_->Due(step(), shard_.age())) Save(step());
  }

  void Stop() override {
    if (snapshots_ == nullptr) return shard_.Abort({wire::Fault::Other, "the server was stopped"});
    if (blank_) return;  // A snapshot would hide a loss from the next start.
    EndSave();
    // Even without a change there may be new clients, who should be able to go on.
    Save(std::max(step(), coordinator_->last_step() + 1));
    EndSave();
    if (const std::string& failure = coordinator_->last_failure(); !failure.empty()) {
      Fail<UncleanStop>("the last snapshot failed, so the pushes since the one before are lost: {}",
                        failure);
    }
    LOG(INFO) << "saved the snapshot of step " << coordinator_->last_step();
  }

  bool finished() const override { return shard_.failure().has_value(); }

 private:
  uint64_t step() const { return restored_step_ + executor_.changes(); }

  // Waits for the last command, and gives its failure or nothing.
  std::string AwaitEnd() {
    snapshots_->Finish();
    return snapshots_->Execute({}).failure.value_or("");
  }

  bool Restore() {
    snapshots_->Adopt({});
    coordinator_ = std::make_unique<SnapshotCoordinator>(std::vector{snapshots_->Execute({})}, 1,
                                                         SnapshotPace(), shard_.age());
    while (const std::optional<uint64_t> newest = coordinator_->newest()) {
      // That of step 0 is empty, so to fall back on it would be to lose all rows.
      if (newest == 0 && !coordinator_->damage().empty()) break;
      snapshots_->Execute({SnapshotCommand::Kind::kRestore, {.step = *newest}});
      if (const std::string damage = AwaitEnd(); !damage.empty()) {
        coordinator_->PassOver(damage);
        continue;
      }
      for (const std::string& damage : coordinator_->damage()) LOG(WARNING) << damage;
      LOG(INFO) << "resuming from the snapshot of step " << *newest;
      const SnapshotList list = snapshots_->Execute(SnapshotCommand::ReadLabel(*newest));
      shard_.clients() = RestoreSessions(list.read.value(), options_.timeout);
      restored_step_ = *newest;
      return true;
    }
    coordinator_->CheckFreshStart(/*has_trained=*/false);
    return false;
  }

  void ReportLoss(bool any_is_durable) const {
    const std::string loss = fmt::format(
        "shard {} of {} has no snapshot{}, but the other servers hold tables, so its rows are lost",
        options_.shard.index, options_.shard.count,
        snapshots_ != nullptr ? " in " + snapshots_->folder().native() : "");
    LOG(WARNING) << loss;
    // Where no server keeps snapshots, there is nothing to put back.
    if (options_.accepts_loss || !any_is_durable) return;
    Fail<InputError>(
        "{}; restart the server with the folder that it had in $snapshot_dir, or with "
        "$accept_loss to go on without them",
        loss);
  }

  void Save(uint64_t step) {
    const SnapshotLabel label{.step = step, .state = SaveSessions(shard_.clients())};
    snapshots_->Execute(coordinator_->StartSave(label, shard_.age()));
  }

  void EndSave() {
    if (!coordinator_->saving()) return;
    coordinator_->SaveEnded(AwaitEnd());
    snapshots_->Execute(coordinator_->Prune());
  }

  Shard& shard_;
  Executor& executor_;
  // These two are null without snapshots.
  SnapshotManager* snapshots_;
  std::unique_ptr<SnapshotCoordinator> coordinator_;
  const ShardOptions& options_;
  uint64_t restored_step_ = 0;
  // One of several servers that has neither a snapshot nor a client yet.
  bool blank_ = false;
};

}  // namespace

std::unique_ptr<MembershipPolicy> NewStandalonePolicy(Shard& shard, const ShardOptions& options) {
  return std::make_unique<StandalonePolicy>(shard, options);
}

}  // namespace rowhouse
