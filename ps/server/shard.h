// One server, as a state machine: messages and ticks go in, and messages come out.
//
// It is a data plane. It keeps the clients' sessions, and hands their requests to the Executor.
// Jobs, rounds and standalone serving are the business of its MembershipPolicy.
#ifndef PS_SERVER_SHARD_H_
#define PS_SERVER_SHARD_H_

#include <functional>
#include <optional>
#include <set>

#include "ps/server/executor.h"
#include "ps/server/options.h"
#include "ps/server/policy.h"

namespace rowhouse {

class Shard {
 public:
  // `first_incarnation` must be far from that of any other run on this endpoint, so that nothing
  // meant for a dead server is taken by this one. Throws InputError if its snapshots are unfit.
  // `complete_report` adds what takes a clock, a transport or a disk to know.
  Shard(const ShardOptions& options, uint64_t first_incarnation, Outbox& outbox,
        std::function<void(ServerReport&)> complete_report = {});

  // No message, however malformed, makes it throw.
  void Handle(const Envelope& envelope);
  void Tick();
  Duration tick_interval() const;

  // While a snapshot is being saved or restored, call Work between messages. It returns false if
  // it only waits for the disk. A snapshot that cannot be restored, though whole, fails the job.
  bool busy() const { return keeps_snapshots() && executor_.snapshots()->busy(); }
  bool Work();

  // On a durable server, answers wait for a commit. Call it soon once it is due, but after the
  // messages that are already there, so that they share it.
  bool is_commit_due() const { return executor_.commits().is_due(); }
  void Commit() { executor_.commits().Commit(); }

  // Null unless this server follows another. Its driver passes it the leader's messages, and the
  // time.
  Follower* follower() const { return policy_->follower(); }
  // Whether it takes clients.
  bool ready() const;
  // For a server that is about to end: answers only a follower. Returns false if that
  // was not yet up to date.
  bool HandleFollower(const Envelope& envelope);

  // Call it after the tier's `wake`.
  void Resume();

  // Asks a running job to take a snapshot and end. False if there is none that could.
  bool AskJobToStop() { return policy_->AskToStop(); }
  // Ends the server's service. Without a job, it takes a last snapshot if it keeps any, and its
  // clients wait for its restart. Otherwise they are told.
  void Stop() { policy_->Stop(); }

  // Whether the job is over, and why if it failed. Its trainers have been told.
  bool finished() const { return policy_->finished(); }
  const std::optional<Refusal>& failure() const { return failure_; }

  // Those who have yet to join, by name; empty if there are none.
  std::string Awaited() const { return policy_->Awaited(); }

  ServerReport Report() const;
  // The messages so far that were a client's requests, as opposed to pings and connects.
  uint64_t requests() const { return requests_; }

  // The rest is for the policy.
  uint64_t run_id() const { return first_incarnation_; }
  Executor& executor() { return executor_; }
  KnownClients& clients() { return clients_; }
  std::vector<uint64_t> ClientIds() const;
  bool keeps_snapshots() const { return executor_.snapshots() != nullptr; }
  // Times count the ticks since the start.
  Duration age() const { return age_; }
  Duration failed_at() const { return failed_at_; }

  // Throws InputError if the client takes this server for another.
  void CheckPlacement(const wire::Hello& hello) const;
  // Whether this run of the server gave out that incarnation, and whether it is still unused.
  bool IssuedHere(uint64_t incarnation) const;
  bool NeverJoined(const RequestId& id) const;
  // Whether any connection of the client is still open.
  bool IsConnected(uint64_t client);
  // Does nothing if the client has none. It is told the cause, if there is one.
  void EndSession(uint64_t client, const std::optional<Refusal>& cause = std::nullopt);
  // Fails for good, and tells all clients. Only the first cause counts.
  void Abort(const Refusal& cause);

 private:
  void Dispatch(const Envelope& envelope, const wire::Request& request);
  void CheckReadOnly(const wire::Request& request) const;
  void GiveTicket(const Envelope& envelope, const RequestId& id);
  void Admit(Peer peer, const RequestId& id, const wire::Hello& hello);
  void Pong(KnownClient& client, const RequestId& id, const wire::Ping& ping);
  KnownClient* Find(const RequestId& id);
  [[noreturn]] void FailWithoutSession(const RequestId& id) const;
  void Tell(const KnownClient& client, const Refusal& refusal);

  const ShardOptions options_;
  Outbox& outbox_;
  const std::function<void(ServerReport&)> complete_report_;
  const uint64_t first_incarnation_;
  uint64_t next_incarnation_;
  std::set<uint64_t> unused_tickets_;
  KnownClients clients_;
  Executor executor_;
  std::optional<Refusal> failure_;
  Duration failed_at_{};
  Duration age_{};
  uint64_t requests_ = 0;
  std::unique_ptr<MembershipPolicy> policy_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SHARD_H_
