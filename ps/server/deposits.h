#ifndef PS_SERVER_DEPOSITS_H_
#define PS_SERVER_DEPOSITS_H_

#include <map>

#include "ps/server/known_client.h"

namespace rowhouse {

// What a shard holds for a scheduler between two settlements. It outlasts the guests' sessions.
class Deposits {
 public:
  // Throws unless the guest may make this request now: a guest reads, and deposits.
  void CheckGuest(const KnownClient& guest, const wire::Request& request) const;

  HeldPushes& Of(uint64_t client) { return held_[client]; }
  void Forget(uint64_t client) { held_.erase(client); }

  // Throws InputError, and changes no table, if a depositor has left nothing or the wrong kind.
  void Settle(const wire::Settle& request, Combiner& combiner);

 private:
  uint64_t invitation_ = 0;
  std::map<uint64_t, HeldPushes> held_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_DEPOSITS_H_
