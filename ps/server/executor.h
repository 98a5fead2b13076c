#ifndef PS_SERVER_EXECUTOR_H_
#define PS_SERVER_EXECUTOR_H_

#include <deque>
#include <map>
#include <string>
#include <unordered_map>

#include "ps/server/group.h"
#include "ps/server/known_client.h"
#include "ps/server/options.h"
#include "ps/server/shard_tables.h"

namespace rowhouse {

using KnownClients = std::unordered_map<uint64_t, KnownClient>;

// Carries out the requests of admitted clients, each client's in order, and answers them.
class Executor {
 public:
  Executor(const ShardOptions& options, KnownClients& clients, Outbox& outbox)
      : clients_(clients), outbox_(outbox), tables_(options) {}

  void Accept(KnownClient& client, const wire::Request& request, const Message& message);

  // Call it before the client is erased.
  void Forget(const KnownClient& client);

  // Ends the waits for members that do not come.
  void Tick(Duration elapsed);

  const ShardTables& tables() const { return tables_; }
  uint64_t not_finite_pushes() const { return not_finite_pushes_; }

  // Whether any group has ever been complete.
  bool has_met() const { return has_met_; }

 private:
  void RunReadyClients();
  void Run(KnownClient& client);
  void Exchange(KnownClient& client, const wire::Exchange& exchange);
  void Hold(KnownClient& client, std::vector<Piece> pieces);
  void Meet(KnownClient& client, const wire::Meeting& meeting);
  void Release(const Group& group, std::span<const Group::Arrival> released);
  void Finish(KnownClient& client, Outcome outcome);
  void Answer(Peer peer, const wire::Request& request, const Outcome& outcome);
  Message EncodeAnswer(const wire::Request& request, const Outcome& outcome) const;

  KnownClients& clients_;
  Outbox& outbox_;
  ShardTables tables_;
  Combiner combiner_;
  std::map<std::string, Group, std::less<>> groups_;
  std::deque<uint64_t> ready_;
  bool has_met_ = false;
  uint64_t not_finite_pushes_ = 0;
};

// Sends a refusal of a request or, if it is `fatal`, of the whole session.
void Refuse(Outbox& outbox, Peer peer, const RequestId& id, const Refusal& refusal, bool fatal);

}  // namespace rowhouse

#endif  // PS_SERVER_EXECUTOR_H_
