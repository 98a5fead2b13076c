#ifndef PS_SERVER_EXECUTOR_H_
#define PS_SERVER_EXECUTOR_H_

#include <deque>

#include "ps/server/group_commit.h"
#include "ps/server/groups.h"
#include "ps/server/known_client.h"
#include "ps/server/options.h"
#include "ps/server/request_rules.h"
#include "ps/server/shard_tables.h"
#include "ps/server/staged_updates.h"
#include "ps/snapshot/manager.h"
#include "ps/wire/staging.h"

namespace rowhouse {

// Carries out the requests of admitted clients, each client's in order, and answers them.
class Executor {
 public:
  Executor(const ShardOptions& options, uint64_t seed, KnownClients& clients, Outbox& outbox);

  // Before the first request.
  void set_rules(RequestRules& rules) { rules_ = &rules; }

  void Accept(KnownClient& client, const wire::Request& request, const Message& message);

  // For a client from a snapshot, which has only the messages of its held pushes.
  void HoldAgain(KnownClient& client);

  // Tries again the requests that wait for a snapshot, a checkpoint or the tier.
  void Resume();

  // The client that is that member of that group, if any is.
  std::optional<uint64_t> HolderOf(const wire::Rendezvous& slot) const {
    return groups_.HolderOf(slot);
  }

  // Call it before the client is erased. Its groups remember how far it was, for its restart.
  void Forget(const KnownClient& client);
  void DropDesertedGroups() { groups_.DropDeserted(); }

  // Ends the waits for members that do not come.
  void Tick(Duration elapsed);

  // Drops all groups, for a job that starts over. Its clients must have been forgotten.
  void DropGroups();
  // Whether any group has released a member since the start or DropGroups.
  bool had_rendezvous() const { return had_rendezvous_; }

  // Null without snapshots.
  SnapshotManager* snapshots() const { return snapshots_.get(); }
  // A slice of a save or restore. Returns false if it only waits for the disk. If it throws, the
  // server must not go on.
  bool Work();
  TableSet& tables() { return tables_.set(); }
  ChangeLog& log() { return tables_.log(); }
  const ChangeLog& log() const { return tables_.log(); }
  GroupCommit& commits() { return commits_; }
  const GroupCommit& commits() const { return commits_; }
  // The tables must not be used meanwhile.
  bool restoring() const { return snapshots_ && snapshots_->restoring(); }
  // For a change that no request has made, such as a leader's on its follower.
  void CountChange() { ++changes_; }
  // Call it when tables have left the set, while they still exist.
  void TablesReplaced();
  // Rows have been erased, so no snapshot may have the replies that were made until now.
  void BarRepliesFromSnapshots();
  // Asks the job, in every answer from now on, to take a snapshot and end.
  void AnnounceStop() { stopping_ = true; }

  // None while they are being restored.
  std::vector<ServerReport::Table> ReportTables() const;
  // The clients whose ids are below `trainers`.
  std::vector<ServerReport::Trainer> ReportTrainers(uint32_t trainers) const;
  uint64_t round_token() const { return staged_.round_token(); }
  bool holds_tables() const { return !tables_.empty(); }
  uint64_t not_finite_pushes() const { return not_finite_pushes_; }
  // The requests so far that have changed a table.
  uint64_t changes() const { return changes_; }

 private:
  void RunReadyClients();
  void Run(KnownClient& client);
  bool MustWait(const KnownClient& client, const wire::Request& request) const;
  bool AwaitsTier(KnownClient& client, const wire::Exchange& exchange);
  void Defer(KnownClient& client);
  void Alter(const wire::Alter& request);
  void CheckLogRoom(KnownClient& client, const wire::Request& request);
  void Exchange(KnownClient& client, const wire::Exchange& exchange);
  void RunSnapshotCommand(KnownClient& client, const wire::SnapshotCommand& request);
  void Hold(const KnownClient& client, std::vector<Piece> pieces, HeldPushes& held);
  void HoldForGroup(KnownClient& client, std::vector<Piece> pieces);
  void Stage(const KnownClient& client, std::vector<Piece> pieces, Staging kind);
  void JoinRendezvous(KnownClient& client, const wire::Rendezvous& rendezvous);
  void Release(const Group& group, std::span<const Group::Arrival> released);
  void Finish(KnownClient& client, Outcome outcome);

  RequestRules* rules_ = nullptr;
  KnownClients& clients_;
  ShardTables tables_;
  GroupCommit commits_;
  const bool prefetches_;
  std::unique_ptr<SnapshotManager> snapshots_;
  Combiner combiner_;
  StagedUpdates staged_;
  Groups groups_;
  std::deque<uint64_t> ready_;
  std::vector<uint64_t> deferred_;
  uint64_t finished_requests_ = 0;
  bool had_rendezvous_ = false;
  bool stopping_ = false;
  uint64_t changes_ = 0;
  uint64_t not_finite_pushes_ = 0;
};

}  // namespace rowhouse

#endif  // PS_SERVER_EXECUTOR_H_
