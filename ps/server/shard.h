// One server, as a state machine: messages and ticks go in, and messages come out.
//
// The shard itself decides who may speak: it hands out incarnations, admits and drops clients, and
// follows the job from its trainers' arrival to its end. What they ask for is the Executor's.
#ifndef PS_SERVER_SHARD_H_
#define PS_SERVER_SHARD_H_

#include <functional>
#include <optional>
#include <set>

#include "ps/server/executor.h"
#include "ps/server/job.h"
#include "ps/server/options.h"
#include "ps/server/solo_snapshots.h"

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
  bool busy() const { return executor_.snapshots() != nullptr && executor_.snapshots()->busy(); }
  bool Work();

  // Asks a running job to take a snapshot and end. False if there is none that could.
  bool AskJobToStop();
  // Ends the server's service. Without a job, it takes a last snapshot if it keeps any, and its
  // clients wait for its restart. Otherwise they are told.
  void Stop();

  // Whether the job is over, and why if it failed. Its trainers have been told.
  bool finished() const;
  const std::optional<Refusal>& failure() const { return failure_; }

  // Those who have yet to join, by name; empty if there are none.
  std::string Awaited() const;

  ServerReport Report() const;
  // The messages so far that were a client's requests, and no mere pings or connects.
  uint64_t requests() const { return requests_; }

 private:
  void Dispatch(Peer peer, const wire::Request& request, const Message& message);
  void GiveTicket(Peer peer, const RequestId& id);
  void Admit(Peer peer, const RequestId& id, const wire::Hello& hello);
  void CheckHello(uint64_t client, const wire::Hello& hello);
  void CheckForLoss(const wire::Hello& hello) const;
  void JoinJob(uint64_t trainer, const wire::Hello& hello);
  void DropDeadRival(uint64_t newcomer, const wire::Rendezvous& seat);
  void Pong(KnownClient& client, const RequestId& id, const wire::Ping& ping);
  bool begun() const { return job_->generation() > 0 || executor_.has_met(); }
  bool durable() const { return executor_.snapshots() != nullptr; }
  void Dismiss(const RequestId& id, const wire::Goodbye& goodbye);
  std::vector<uint64_t> ClientIds() const;
  KnownClient* Find(const RequestId& id);
  [[noreturn]] void FailStranger(const RequestId& id) const;
  bool IssuedHere(uint64_t incarnation) const;
  void Drop(KnownClient& client);
  void Tell(const KnownClient& client, const Refusal& refusal);
  void FailJob(const Refusal& cause);
  void ConsiderSnapshot();

  const ShardOptions options_;
  Outbox& outbox_;
  const std::function<void(ServerReport&)> complete_report_;
  const uint64_t first_incarnation_;
  uint64_t next_incarnation_;
  std::set<uint64_t> unused_tickets_;
  KnownClients clients_;
  Executor executor_;
  std::optional<Job> job_;
  std::optional<SoloSnapshots> solo_;
  std::optional<Refusal> failure_;
  Duration failed_at_{};
  Duration gathering_since_{};
  Duration age_{};
  uint64_t requests_ = 0;
  bool has_admitted_ = false;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SHARD_H_
