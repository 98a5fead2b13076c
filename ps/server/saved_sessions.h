// A standalone server's snapshot holds how far every client's requests had come, so that after a
// restart a repeated push is still applied only once.
#ifndef PS_SERVER_SAVED_SESSIONS_H_
#define PS_SERVER_SAVED_SESSIONS_H_

#include <string>

#include "ps/server/known_client.h"

namespace rowhouse {

std::string SaveSessions(const KnownClients& clients);
// `timeout` is the silence after which a client counts as dead.
KnownClients RestoreSessions(const SnapshotLabel& label, Duration timeout);

}  // namespace rowhouse

#endif  // PS_SERVER_SAVED_SESSIONS_H_
