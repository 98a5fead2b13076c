// A standalone server's snapshot and log hold how far every client's requests had come, so that
// after a restart a repeated push is still applied only once.
#ifndef PS_SERVER_SAVED_SESSIONS_H_
#define PS_SERVER_SAVED_SESSIONS_H_

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "ps/server/known_client.h"

namespace rowhouse {

std::string SaveSessions(const KnownClients& clients);
// What has become of those clients since they were last logged.
std::string LogSessions(KnownClients& clients, const std::set<uint64_t>& changed);

class SessionRestorer {
 public:
  SessionRestorer();
  ~SessionRestorer();

  // Any snapshot, and then what the log has after it.
  void Start(const SnapshotLabel& label);
  void Update(std::string_view logged);
  // `timeout` is the silence after which a client counts as dead.
  KnownClients Finish(Duration timeout);

 private:
  struct Sessions;
  std::unique_ptr<Sessions> sessions_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SAVED_SESSIONS_H_
