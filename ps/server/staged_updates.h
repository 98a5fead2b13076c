#ifndef PS_SERVER_STAGED_UPDATES_H_
#define PS_SERVER_STAGED_UPDATES_H_

#include <map>

#include "ps/server/known_client.h"

namespace rowhouse {

// What a shard holds for a scheduler between two commits. It outlasts the participants' sessions.
class StagedUpdates {
 public:
  // As the latest commit named it.
  uint64_t round_token() const { return round_token_; }

  HeldPushes& Of(uint64_t client) { return held_[client]; }
  void Forget(uint64_t client) { held_.erase(client); }

  // Throws InputError, and changes no table, if a contributor has left nothing or the wrong kind.
  void CommitRound(const wire::CommitRound& request, Combiner& combiner);

 private:
  uint64_t round_token_ = 0;
  std::map<uint64_t, HeldPushes> held_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_STAGED_UPDATES_H_
