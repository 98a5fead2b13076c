// Who may do what in a federated job. Its scheduler is the job's only member. Trainers take part
// for one round at a time, on a token from the scheduler, and may die without harm.
#ifndef PS_SERVER_ROUND_POLICY_H_
#define PS_SERVER_ROUND_POLICY_H_

#include "ps/server/known_client.h"
#include "ps/wire/staging.h"

namespace rowhouse {

inline bool IsParticipant(uint64_t client) { return client >= ParticipantId(0); }

// Throws unless the participant may make this request now. It may read tables and stage an update,
// while `round_token` is the one that it came with.
void AuthorizeParticipant(const KnownClient& participant, const wire::Request& request,
                          uint64_t round_token);

}  // namespace rowhouse

#endif  // PS_SERVER_ROUND_POLICY_H_
