#ifndef PS_SERVER_GROUP_COMMIT_H_
#define PS_SERVER_GROUP_COMMIT_H_

#include <cstdint>
#include <set>
#include <vector>

#include "ps/log/change_log.h"
#include "ps/server/known_client.h"

namespace rowhouse {

// On a durable server, holds answers back until the changes that they acknowledge or show are in
// the log. Each commit also says how far its clients had come, so that after a restart a request
// that is sent again is not carried out twice.
class GroupCommit {
 public:
  GroupCommit(ChangeLog& log, KnownClients& clients, Outbox& outbox)
      : log_(log), clients_(clients), outbox_(outbox) {}

  // The client's session has changed, or ended, in a way that a restart must not forget.
  void NoteSession(uint64_t client) {
    if (log_.durable()) changed_.insert(client);
  }
  // Throws, after one more try, unless the request can be logged.
  void CheckRoom(const Message& request);
  void Answer(const KnownClient& client, const wire::Request& request, const Message& reply);

  bool is_due() const;
  // If it fails, the changes that waited for it are answered with that failure.
  void Commit();

 private:
  struct HeldAnswer {
    Peer peer;
    RequestId id;
    Message reply;
    bool needs_log;
    // It was sent before its client had heard of an earlier change of its own, which it would show.
    bool overtakes_change;
  };

  void Send(const HeldAnswer& answer) const;

  ChangeLog& log_;
  KnownClients& clients_;
  Outbox& outbox_;
  std::set<uint64_t> changed_;
  std::vector<HeldAnswer> held_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_GROUP_COMMIT_H_
