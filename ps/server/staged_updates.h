#ifndef PS_SERVER_STAGED_UPDATES_H_
#define PS_SERVER_STAGED_UPDATES_H_

#include <map>

#include "ps/server/known_client.h"

namespace rowhouse {

// What a shard holds for a scheduler between two commits. It outlasts the participants' sessions.
class StagedUpdates {
 public:
  // Throws unless the participant may make this request now: a participant reads, and stages
  // updates.
  void CheckParticipant(const KnownClient& participant, const wire::Request& request) const;

  HeldPushes& Of(uint64_t client) { return held_[client]; }
  void Forget(uint64_t client) { held_.erase(client); }

  // Throws InputError, and changes no table, if a depositor has left nothing or the wrong kind.
  void CommitRound(const wire::CommitRound& request, Combiner& combiner);

 private:
  uint64_t round_token_ = 0;
  std::map<uint64_t, HeldPushes> held_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_STAGED_UPDATES_H_
