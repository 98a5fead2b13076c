#include "ps/server/round_policy.h"

#include "ps/base/fail.h"

namespace rowhouse {

void AuthorizeParticipant(const KnownClient& participant, const wire::Request& request,
                          uint64_t round_token) {
  if (participant.round_token != round_token) Fail<TimeoutError>("the round is over");
  if (const wire::Exchange* exchange = request.body_as_Exchange()) {
    const bool changes = exchange->pushes()->size() > 0 && exchange->staging() == 0;
    if (!changes && exchange->rendezvous() == nullptr) return;
  } else if (const wire::Declare* declare = request.body_as_Declare()) {
    if (declare->tables()->size() == 0) return;
  } else if (request.body_as_Hello() != nullptr || request.body_as_Scan() != nullptr ||
             request.body_as_NotFinite() != nullptr) {
    return;
  }
  Fail<InputError>("in a federated job only the scheduler changes the tables");
}

}  // namespace rowhouse
