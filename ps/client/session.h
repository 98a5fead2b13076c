// A client of all shards, as a state machine: calls, replies and ticks go in, and requests come
// out. Each shard carries out a session's calls once each, in the order in which they were made.
#ifndef PS_CLIENT_SESSION_H_
#define PS_CLIENT_SESSION_H_

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ps/client/call.h"
#include "ps/client/exchange.h"
#include "ps/client/options.h"
#include "ps/client/scan_call.h"
#include "ps/client/session_state.h"
#include "ps/client/snapshot_call.h"

namespace rowhouse {

class Link;

class Session {
 public:
  // Starts to join the servers. Calls may be made at once.
  Session(SessionOptions options, Outbox& outbox);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // These throw, and send nothing, if their argument is wrong or the session has ended.
  std::shared_ptr<const Call> Declare(std::span<const TableSpec> tables);
  std::shared_ptr<const Call> Submit(Exchange exchange);
  std::shared_ptr<const ScanCall> Scan(const TableSpec& table, ScanCursor from,
                                       bool with_states = false);
  std::shared_ptr<const SnapshotCall> RunSnapshotCommand(SnapshotCommand command);
  std::shared_ptr<const Call> CommitRound(RoundCommit commit);
  // For a call of any other kind.
  std::shared_ptr<const Call> Start(std::shared_ptr<Call> call);

  // These never throw. A lost or refusing server ends the session, and fails every call.
  void Handle(const Envelope& envelope);
  void Tick();
  Duration tick_interval() const;

  // Fails every call, unfinished or still to come.
  void End(const std::exception_ptr& error);
  bool ended() const { return ended_by_ != nullptr; }

  // Ends the session and tells the servers. For a trainer, a `failure` ends the job for everyone.
  void Leave(const std::optional<std::string>& failure);
  bool awaits_farewell() const;

  uint32_t shards() const { return options_.servers.size(); }
  const SessionState& state() const { return state_; }
  // A server was asked to end, and waits for a snapshot.
  bool stopping() const;

  // Once every server has admitted the session, it lives while each is sent its heartbeat within
  // every timeout, even if the session itself gets no turn.
  bool joined() const;
  std::vector<Endpoint> Unanswered() const;
  std::vector<Message> Heartbeats() const;
  Duration timeout() const;

 private:
  void OpenIfAllAnswered();

  const SessionOptions options_;
  SessionState state_;
  bool open_ = false;
  uint64_t calls_ = 0;
  std::vector<Link> links_;
  std::exception_ptr ended_by_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_SESSION_H_
